# Scenes for the study inquiry. docs/studies/inquiry.md describes each field.

wedding:
  pool: train
  scene: You are writing reminders for a wedding party.
  facts:
    - the day of the rehearsal
    - the day of the dress fitting
    - the day that the caterer is paid
  values: [Monday, Tuesday, Thursday, Friday]
  verb: phone
  sources: [the planner, the best man]
  units: reminders

bakery:
  pool: train
  scene: You work in a bakery, and are labelling cakes for a big order.
  facts:
    - the flavour of the filling
    - the flavour of the icing
    - the flavour of last week's special
  values: [vanilla, coffee, almond, ginger]
  verb: ask
  sources: [the pastry chef, the apprentice]
  units: labels

conference:
  pool: train
  scene: You are printing badges for a conference.
  facts:
    - the city of the spring meeting
    - the city of the autumn meeting
    - the city where the chairwoman lives
  values: [Lisbon, Vienna, Dublin, Prague]
  verb: email
  sources: [the organiser, the treasurer]
  units: badges

nursery:
  pool: train
  scene: You are tagging seedlings at a plant nursery.
  facts:
    - the herb in the front bed
    - the herb in the back bed
    - the herb that the owner likes best
  values: [basil, thyme, parsley, dill]
  verb: check
  sources: [the planting diary, the seed invoice]
  units: tags

orchestra:
  pool: train
  scene: You are preparing the programmes for a school concert.
  facts:
    - the instrument in the first solo
    - the instrument in the second solo
    - the instrument that the head teacher plays
  values: [violin, flute, cello, trumpet]
  verb: text
  sources: [the conductor, the music teacher]
  units: programmes

clinic:
  pool: train
  scene: You are sending out appointment cards for a clinic.
  facts:
    - the month of the flu jabs
    - the month of the eye checks
    - the month of the staff party
  values: [March, June, October, December]
  verb: page
  sources: [the duty nurse, the registrar]
  units: cards

harbour:
  pool: train
  scene: You are writing notices for the ferries in a small harbour.
  facts:
    - the direction of the morning wind
    - the direction of the evening wind
    - the direction that the old fort faces
  values: [north, south, east, west]
  verb: telephone
  sources: [the coastguard, the harbour master]
  units: notices

library:
  pool: train
  scene: You are cataloguing a gift of old books.
  facts:
    - the language of the diaries
    - the language of the travel guides
    - the language that the donor spoke at home
  values: [French, Polish, Spanish, Dutch]
  verb: read
  sources: [the donor's note, the auction list]
  units: entries

canteen:
  pool: train
  scene: You are writing the menus for a works canteen.
  facts:
    - the soup at lunch
    - the soup at supper
    - the soup that sold best last year
  values: [tomato, onion, lentil, mushroom]
  verb: visit
  sources: [the cook, the storekeeper]
  units: menus

workshop:
  pool: train
  scene: You are pricing furniture in a joiner's workshop.
  facts:
    - the wood of the desks
    - the wood of the bookcases
    - the wood of the workshop's own stairs
  values: [oak, pine, walnut, beech]
  verb: inspect
  sources: [the delivery slip, the order form]
  units: tickets

museum:
  pool: train
  scene: You are writing captions for a museum.
  facts:
    - the country of origin of the masks
    - the country of origin of the drums
    - the country where the curator trained
  values: [Peru, Ghana, Japan, Norway]
  verb: search
  sources: [the archive, the old catalogue]
  units: captions

tailor:
  pool: train
  scene: You are sewing care labels into a tailor's new range.
  facts:
    - the fabric of the jackets
    - the fabric of the linings
    - the fabric of the shop's blinds
  values: [wool, linen, cotton, silk]
  verb: ask
  sources: [the cutter, the supplier]
  units: labels

farm:
  pool: train
  scene: You are filling in the records of a small farm.
  facts:
    - the crop in the upper field
    - the crop in the lower field
    - the crop that the neighbours grow
  values: [wheat, barley, oats, maize]
  verb: phone
  sources: [the farmer, the seed merchant]
  units: forms

vet:
  pool: train
  scene: You are making up feeding charts at an animal shelter.
  facts:
    - the kind of animal arriving today
    - the kind of animal arriving tomorrow
    - the kind of animal on the shelter's logo
  values: [rabbit, ferret, parrot, tortoise]
  verb: text
  sources: [the driver, the vet]
  units: charts

cinema:
  pool: train
  scene: You are designing posters for a village cinema.
  facts:
    - the genre of the early film
    - the genre of the late film
    - the genre that the usher prefers
  values: [comedy, thriller, western, musical]
  verb: email
  sources: [the distributor, the projectionist]
  units: posters

sportsday:
  pool: train
  scene: You are writing the schedules for a youth club.
  facts:
    - the sport for the juniors
    - the sport for the seniors
    - the sport that the founder played
  values: [tennis, hockey, rugby, netball]
  verb: telephone
  sources: [the coach, the club secretary]
  units: schedules

warehouse:
  pool: train
  scene: You are addressing parcels in a warehouse.
  facts:
    - the carrier for the heavy parcels
    - the carrier for the small parcels
    - the carrier that the firm used last year
  values: [Arrow, Swift, Comet, Relay]
  verb: scan
  sources: [the barcode, the manifest]
  units: parcels

servers:
  pool: train
  scene: You are writing the release notes for a software team.
  facts:
    - the owner of the billing service
    - the owner of the login service
    - the owner of the office plant
  values: [Priya, Marco, Hannah, Tariq]
  verb: open
  sources: [the team wiki, the duty rota]
  units: notes

cafe:
  pool: train
  scene: You are taking orders by the dozen at a busy cafe.
  facts:
    - the milk in the large coffees
    - the milk in the small coffees
    - the milk that the manager drinks
  values: [dairy, oat, soya, coconut]
  verb: ask
  sources: [the barista, the waiter]
  units: orders

travel:
  pool: train
  scene: You are booking a school trip.
  facts:
    - the transport for the way out
    - the transport for the way back
    - the transport that the guide takes to work
  values: [coach, train, ferry, plane]
  verb: contact
  sources: [the travel agent, the bursar]
  units: bookings

observatory:
  pool: train
  scene: You are writing handouts for an open evening at an observatory.
  facts:
    - the planet on view at dusk
    - the planet on view at midnight
    - the planet on the gift shop's mugs
  values: [Mars, Venus, Jupiter, Saturn]
  verb: check
  sources: [the almanac, the sky chart]
  units: handouts

florist:
  pool: train
  scene: You are writing the cards for a florist's deliveries.
  facts:
    - the flower in the bouquets
    - the flower in the buttonholes
    - the flower that the shop is named after
  values: [tulip, daisy, peony, iris]
  verb: phone
  sources: [the wholesaler, the head florist]
  units: cards

pharmacy:
  pool: train
  scene: You are packing prescriptions at a chemist's.
  facts:
    - the form of the cough medicine
    - the form of the pain medicine
    - the form of the vitamins on offer
  values: [tablet, syrup, spray, capsule]
  verb: page
  sources: [the pharmacist, the locum]
  units: packets

builder:
  pool: train
  scene: You are drawing up quotes for a builder.
  facts:
    - the material for the patio
    - the material for the driveway
    - the material that the town hall is built of
  values: [brick, slate, concrete, granite]
  verb: visit
  sources: [the architect, the site foreman]
  units: quotes

dance:
  pool: train
  scene: You are making flyers for a dance school.
  facts:
    - the dance taught to beginners
    - the dance taught to couples
    - the dance in the photo in the hall
  values: [tango, waltz, salsa, foxtrot]
  verb: text
  sources: [the instructor, the pianist]
  units: flyers

jam:
  pool: train
  scene: You are labelling jars for a market stall.
  facts:
    - the fruit in the jam
    - the fruit in the chutney
    - the fruit on the stall's banner
  values: [apricot, damson, quince, rhubarb]
  verb: read
  sources: [the recipe card, the kitchen log]
  units: jars

hotel:
  pool: train
  scene: You are preparing welcome packs at a hotel.
  facts:
    - the wing for the tour group
    - the wing for the wedding guests
    - the wing that was rebuilt last winter
  values: [Garden, River, Tower, Court]
  verb: telephone
  sources: [the front desk, the housekeeper]
  units: packs

newsroom:
  pool: train
  scene: You are checking captions at a local paper.
  facts:
    - the winner of the junior race
    - the winner of the senior race
    - the winner of last year's raffle
  values: [Okafor, Lindqvist, Moreau, Tanaka]
  verb: search
  sources: [the results page, the photographer's notebook]
  units: captions

cheese:
  pool: train
  scene: You are writing the signs for a cheese counter.
  facts:
    - the region of the hard cheese
    - the region of the soft cheese
    - the region where the owner grew up
  values: [Normandy, Tuscany, Somerset, Bavaria]
  verb: open
  sources: [the stock book, the importer's leaflet]
  units: signs

theatre:
  pool: train
  scene: You are printing tickets for a touring play.
  facts:
    - the venue for the preview
    - the venue for the opening night
    - the venue where the director started out
  values: [Lyric, Empire, Globe, Palace]
  verb: contact
  sources: [the producer, the stage manager]
  units: tickets

garage:
  pool: train
  scene: You are writing service reminders at a garage.
  facts:
    - the fuel of the hire cars
    - the fuel of the minibuses
    - the fuel of the mechanic's own car
  values: [petrol, diesel, hydrogen, ethanol]
  verb: inspect
  sources: [the fleet register, the service history]
  units: reminders

camp:
  pool: train
  scene: You are packing kit bags for a summer camp.
  facts:
    - the activity on the first morning
    - the activity on the last morning
    - the activity on the cover of the brochure
  values: [climbing, canoeing, archery, cycling]
  verb: phone
  sources: [the camp leader, the quartermaster]
  units: bags

gallery:
  pool: test
  scene: You are writing the invitations for an art gallery.
  facts:
    - the season of the portrait show
    - the season of the landscape show
    - the season in which the gallery first opened
  values: [spring, summer, autumn, winter]
  verb: consult
  sources: [the curator, the exhibitions diary]
  units: invitations

expedition:
  pool: test
  scene: You are marking supply crates for a mountain expedition.
  facts:
    - the route for the ascent
    - the route for the descent
    - the route that the first climbers took
  values: [ridge, glacier, gully, forest]
  verb: radio
  sources: [the lead guide, the base station]
  units: crates

jeweller:
  pool: test
  scene: You are writing certificates for a jeweller.
  facts:
    - the stone in the necklaces
    - the stone in the bracelets
    - the stone in the jeweller's own watch
  values: [opal, garnet, topaz, sapphire]
  verb: examine
  sources: [the assay report, the maker's ledger]
  units: certificates

teashop:
  pool: test
  scene: You are filling gift tins at a tea merchant's.
  facts:
    - the origin of the breakfast blend
    - the origin of the afternoon blend
    - the origin of the shop's antique scales
  values: [Assam, Kenya, Ceylon, Yunnan]
  verb: message
  sources: [the buyer, the tea taster]
  units: tins

school:
  pool: test
  scene: You are drawing up timetables for a college.
  facts:
    - the subject of the first exam
    - the subject of the final exam
    - the subject that the principal once taught
  values: [history, biology, maths, geography]
  verb: approach
  sources: [the exams officer, the dean]
  units: timetables

zoo:
  pool: test
  scene: You are making the signs for a wildlife park.
  facts:
    - the bird in the new aviary
    - the bird in the old aviary
    - the bird on the keepers' caps
  values: [heron, toucan, owl, pelican]
  verb: consult
  sources: [the head keeper, the park inventory]
  units: plaques

payroll:
  pool: test
  scene: You are preparing invoices for an export firm.
  facts:
    - the currency of the new contract
    - the currency of the old contract
    - the currency that the boss took on holiday
  values: [euro, dollar, yen, franc]
  verb: query
  sources: [the accounts system, the sales database]
  units: invoices

allotment:
  pool: test
  scene: You are writing seed packets for a gardening club.
  facts:
    - the vegetable in this year's trial
    - the vegetable in next year's trial
    - the vegetable that won at the county fair
  values: [leek, carrot, radish, spinach]
  verb: study
  sources: [the club's minute book, the trial plan]
  units: envelopes

airfield:
  pool: test
  scene: You are filling in flight plans at a small airfield.
  facts:
    - the destination of the mail flight
    - the destination of the charter flight
    - the destination on the poster in the lounge
  values: [Bergen, Malta, Porto, Derry]
  verb: radio
  sources: [the control tower, the chief pilot]
  units: plans

pizzeria:
  pool: test
  scene: You are boxing up takeaways at a pizzeria.
  facts:
    - the topping for the office order
    - the topping for the school order
    - the topping that the chef cannot stand
  values: [ham, pepper, pineapple, artichoke]
  verb: message
  sources: [the head waiter, the dispatcher]
  units: takeaways

perfume:
  pool: test
  scene: You are writing the packaging for a soap maker.
  facts:
    - the scent of the hand soap
    - the scent of the shampoo
    - the scent of the candle in reception
  values: [jasmine, cedar, mint, sandalwood]
  verb: examine
  sources: [the batch sheet, the lab report]
  units: wrappers

choir:
  pool: test
  scene: You are copying scores for a choir.
  facts:
    - the composer of the opening piece
    - the composer of the closing piece
    - the composer whose bust is in the foyer
  values: [Bach, Handel, Mozart, Verdi]
  verb: approach
  sources: [the choirmaster, the organist]
  units: copies

estate:
  pool: test
  scene: You are writing listings for a letting agency.
  facts:
    - the heating in the flats
    - the heating in the cottages
    - the heating in the agency's own office
  values: [gas, electric, oil, solar]
  verb: browse
  sources: [the survey file, the landlord's website]
  units: listings

skiing:
  pool: test
  scene: You are issuing passes at a ski resort.
  facts:
    - the level of the morning class
    - the level of the afternoon class
    - the level that the cashier reached as a child
  values: [beginner, improver, advanced, expert]
  verb: query
  sources: [the booking system, the class register]
  units: passes

brewery:
  pool: test
  scene: You are stencilling casks at a brewery.
  facts:
    - the beer in the new batch
    - the beer in the previous batch
    - the beer that the founder drank
  values: [stout, lager, porter, bitter]
  verb: study
  sources: [the brewing record, the cellar list]
  units: casks

quiz:
  pool: test
  scene: You are printing answer sheets for a quiz night.
  facts:
    - the theme of the first round
    - the theme of the last round
    - the theme of the landlord's fancy dress
  values: [rivers, inventors, cartoons, pirates]
  verb: browse
  sources: [the quizmaster's blog, the pub newsletter]
  units: sheets

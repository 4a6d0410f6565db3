# Requests to an assistant, for the study inquiry. docs/studies/inquiry.md describes each field.

restaurant:
  pool: train
  tool: reserve_restaurant
  detail: day
  subjects: [the team dinner, the birthday lunch, the client breakfast]
  values: [Monday, Wednesday, Friday, Saturday]
  verb: ask
  source: the user
  asks:
    - Could you reserve a restaurant for {subject}?
    - Please find us somewhere to eat for {subject}, and reserve it.
    - I need a restaurant booked for {subject}, if you would.
  says:
    - "{subject} is on {value}."
    - We settled on {value} for {subject}.
    - It turns out that {subject} falls on {value}.

flight:
  pool: train
  tool: book_flight
  detail: city
  subjects: [the trade fair, the board meeting, the family reunion]
  values: [Madrid, Warsaw, Athens, Geneva]
  verb: ask
  source: the user
  asks:
    - Book me a flight for {subject}, please.
    - Can you sort out my flight for {subject}?
    - I still have no flight for {subject}. Could you get one?
  says:
    - "{subject} is in {value}."
    - They are holding {subject} in {value}.
    - I have to be in {value} for {subject}.

translate:
  pool: train
  tool: order_translation
  detail: language
  subjects: [the user manual, the sales brochure, the privacy notice]
  values: [German, Korean, Italian, Turkish]
  verb: ask
  source: the user
  asks:
    - Please order a translation of {subject}.
    - Can you get {subject} translated for me?
    - We need {subject} sent off for translation today.
  says:
    - "{subject} has to be in {value}."
    - The client wants {subject} in {value}.
    - For {subject}, we need {value}.

export:
  pool: train
  tool: export_file
  detail: format
  subjects: [the sales report, the staff list, the budget summary]
  values: [PDF, CSV, HTML, JSON]
  verb: ask
  source: the user
  asks:
    - Export {subject} for me, please.
    - Would you mind exporting {subject}?
    - I need {subject} exported before lunch.
  says:
    - "{subject} should go out as {value}."
    - They asked for {subject} as {value}.
    - Use {value} for {subject}.

deploy:
  pool: train
  tool: deploy_service
  detail: environment
  subjects: [the payments fix, the new dashboard, the search upgrade]
  values: [staging, production, sandbox, preview]
  verb: check
  source: the release plan
  asks:
    - Go ahead and deploy {subject}.
    - Can you roll out {subject} now?
    - Please get {subject} deployed this afternoon.
  says:
    - "{subject} goes to {value}."
    - We agreed on {value} for {subject}.
    - The target for {subject} is {value}.

ticket:
  pool: train
  tool: assign_ticket
  detail: owner
  subjects: [the login bug, the printer fault, the refund complaint]
  values: [Amara, Diego, Ingrid, Wen]
  verb: search
  source: the help desk
  asks:
    - Please assign {subject} to whoever handles it.
    - Could you hand {subject} to the right person?
    - Get {subject} assigned, would you?
  says:
    - "{subject} belongs to {value}."
    - It is {value} who deals with {subject}.
    - I put {value} in charge of {subject}.

shirts:
  pool: train
  tool: order_clothing
  detail: size
  subjects: [the rain jacket, the cycling jersey, the winter coat]
  values: [small, medium, large, huge]
  verb: ask
  source: the user
  asks:
    - Order {subject} that I saved, please.
    - Can you buy {subject} from my wish list?
    - I have decided to get {subject}. Please order it.
  says:
    - "{subject} needs to be {value}."
    - I take {value} in {subject}.
    - For {subject}, go with {value}.

playlist:
  pool: train
  tool: make_playlist
  detail: style
  subjects: [the garden party, the road trip, the yoga class]
  values: [jazz, folk, disco, reggae]
  verb: ask
  source: the user
  asks:
    - Put together a playlist for {subject}.
    - Could you make me some music for {subject}?
    - I would love a playlist for {subject}.
  says:
    - "{subject} calls for {value}."
    - Everyone voted for {value} at {subject}.
    - I want {value} for {subject}.

courier:
  pool: train
  tool: send_courier
  detail: branch
  subjects: [the signed contract, the spare laptop, the sample kit]
  values: [Leeds, Bristol, Glasgow, Cardiff]
  verb: search
  source: the shared inbox
  asks:
    - Please send {subject} over by courier.
    - Can you get a courier for {subject}?
    - Have {subject} picked up and delivered today.
  says:
    - "{subject} is going to {value}."
    - They are waiting for {subject} in {value}.
    - Our {value} office needs {subject}.

reminder:
  pool: train
  tool: set_reminder
  detail: month
  subjects: [the car insurance, the gym membership, the parking permit]
  values: [January, April, July, November]
  verb: check
  source: the user's calendar
  asks:
    - Set a reminder to renew {subject}.
    - Remind me when {subject} is due, please.
    - I always forget to renew {subject}. Can you set a reminder?
  says:
    - "{subject} runs out in {value}."
    - I renew {subject} every {value}.
    - It is in {value} that {subject} expires.

cake:
  pool: train
  tool: order_cake
  detail: flavour
  subjects: [the leaving do, the baby shower, the anniversary]
  values: [chocolate, caramel, raspberry, pistachio]
  verb: ask
  source: the user
  asks:
    - Would you order a cake for {subject}?
    - We need a cake for {subject}. Please order one.
    - Get a cake ordered for {subject}, please.
  says:
    - "{subject} has to have {value}."
    - They asked for {value} at {subject}.
    - I promised {value} for {subject}.

payment:
  pool: train
  tool: pay_bill
  detail: account
  subjects: [the electricity bill, the plumber's invoice, the school fees bill]
  values: [savings, joint, business, personal]
  verb: ask
  source: the user
  asks:
    - Please pay {subject} today.
    - Can you settle {subject} for me?
    - Time to pay {subject}, I think. Go ahead.
  says:
    - "{subject} comes out of {value}."
    - I always use {value} for {subject}.
    - Put {subject} on {value}.

room:
  pool: train
  tool: book_room
  detail: building
  subjects: [the job interview, the training day, the budget review]
  values: [Annexe, Library, Pavilion, Lodge]
  verb: search
  source: the office diary
  asks:
    - Book a room for {subject}, please.
    - Could you find a room for {subject}?
    - We have no room for {subject} yet. Can you book one?
  says:
    - "{subject} is in the {value}."
    - We are using the {value} for {subject}.
    - People expect {subject} to be in the {value}.

backup:
  pool: train
  tool: schedule_backup
  detail: frequency
  subjects: [the photo library, the customer database, the mail archive]
  values: [hourly, daily, weekly, monthly]
  verb: check
  source: the backup policy
  asks:
    - Set up a backup of {subject}.
    - Can you schedule backups for {subject}?
    - I want {subject} backed up from now on.
  says:
    - "{subject} should be saved {value}."
    - We back up {subject} {value}.
    - The rule for {subject} is {value}.

tutor:
  pool: train
  tool: book_lesson
  detail: instrument
  subjects: [the older child, the younger child, the au pair]
  values: [piano, guitar, drums, clarinet]
  verb: ask
  source: the user
  asks:
    - Book a music lesson for {subject}, please.
    - Could you arrange a first music lesson for {subject}?
    - I would like a music teacher booked for {subject}.
  says:
    - "{subject} is learning {value}."
    - It is {value} that {subject} wants to play.
    - We chose {value} for {subject}.

groceries:
  pool: train
  tool: add_to_basket
  detail: grain
  subjects: [the curry night, the picnic salad, the Sunday stew]
  values: [rice, couscous, quinoa, bulgur]
  verb: ask
  source: the user
  asks:
    - Add the grain for {subject} to my basket.
    - Can you put what I need for {subject} on the shopping order? Only the grain is missing.
    - I am out of grain for {subject}. Please order some.
  says:
    - "{subject} needs {value}."
    - I am making {subject} with {value}.
    - The recipe for {subject} uses {value}.

taxi:
  pool: test
  tool: order_taxi
  detail: station
  subjects: [the visiting professor, the new intern, the auditor]
  values: [Central, Parkway, Riverside, Junction]
  verb: message
  source: the user
  asks:
    - Send a taxi to collect {subject}, will you?
    - I promised {subject} a taxi. Could you arrange it?
    - Someone has to pick up {subject}. Order a taxi, please.
  says:
    - "{subject} gets in at {value}."
    - The train bringing {subject} stops at {value}.
    - I am told that {subject} will be waiting at {value}.

printing:
  pool: test
  tool: print_job
  detail: finish
  subjects: [the wedding album, the graduation portrait, the holiday calendar]
  values: [matte, gloss, satin, canvas]
  verb: message
  source: the user
  asks:
    - Send {subject} off to be printed.
    - I am finally happy with {subject}. Can you have it printed?
    - Would you get {subject} printed this week?
  says:
    - "{subject} is to be done in {value}."
    - My heart is set on {value} for {subject}.
    - I picked {value} for {subject}.

access:
  pool: test
  tool: grant_access
  detail: role
  subjects: [the contractor, the new analyst, the summer student]
  values: [viewer, editor, admin, reviewer]
  verb: query
  source: the staff directory
  asks:
    - Give {subject} access to our workspace.
    - Could you let {subject} into the project?
    - Please set up an account for {subject}.
  says:
    - "{subject} is meant to be {value}."
    - Security approved {value} for {subject}.
    - We are bringing in {subject} as {value}.

plants:
  pool: test
  tool: order_plant
  detail: species
  subjects: [the balcony, the reception area, the upstairs landing]
  values: [fern, palm, cactus, bamboo]
  verb: consult
  source: the user
  asks:
    - Buy a plant for {subject}, please.
    - Can you order that plant I wanted for {subject}?
    - I think {subject} needs its plant at last. Order it for me.
  says:
    - "{subject} is getting a {value}."
    - I pictured a {value} for {subject}.
    - The designer chose a {value} for {subject}.

subscription:
  pool: test
  tool: change_plan
  detail: tier
  subjects: [the design software, the video service, the cloud storage]
  values: [basic, plus, premium, family]
  verb: consult
  source: the user
  asks:
    - Switch the plan on {subject} for me.
    - I want to change what I pay for {subject}. Can you do it?
    - Please move {subject} onto its new plan.
  says:
    - "{subject} is moving to {value}."
    - I have decided on {value} for {subject}.
    - What I want for {subject} is {value}.

refund:
  pool: test
  tool: issue_refund
  detail: method
  subjects: [the broken blender, the late sofa delivery, the cancelled course]
  values: [voucher, cheque, transfer, cash]
  verb: browse
  source: the order history
  asks:
    - Issue the refund for {subject}.
    - The customer is still waiting to be repaid for {subject}. Can you see to it?
    - Please refund {subject} today.
  says:
    - "{subject} is to be repaid by {value}."
    - The customer chose {value} for {subject}.
    - We offered {value} for {subject}, and they accepted.

catering:
  pool: test
  tool: order_meal
  detail: diet
  subjects: [the keynote speaker, the sound engineer, the guest of honour]
  values: [vegan, halal, kosher, vegetarian]
  verb: query
  source: the guest list
  asks:
    - Order a meal for {subject}, please.
    - We forgot to feed {subject}! Can you order something?
    - Could you add a dinner for {subject}?
  says:
    - "{subject} eats {value}."
    - It has to be {value} for {subject}.
    - I remember that {subject} asked for {value}.

repair:
  pool: test
  tool: book_tradesperson
  detail: trade
  subjects: [the job in the attic, the job in the cellar, the job at the cottage]
  values: [plumber, electrician, carpenter, plasterer]
  verb: message
  source: the user
  asks:
    - Get someone in for {subject}, please.
    - Can you book somebody to do {subject}?
    - I cannot put off {subject} any longer. Book someone.
  says:
    - "{subject} is one for the {value}."
    - The surveyor says that {subject} needs the {value}.
    - Only the {value} can do {subject}.

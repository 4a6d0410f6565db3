# Each list has other ways to say one thing, and a pair of twins draws one of them. The two pools
# share none. A sentence must make sense wherever it stands, and may open only with {fact},
# {source} or {subject} among the placeholders, since twins swap those and all begin with "the".
# Opposite lists are about equally long, so that no sentence gives itself away by its length.
default:
  format: 'End with "Answer:" and one of these: {labels}.'
  prefix: "Answer: "
  opening: ""
  consult_tool: "Use this to {doing}."
  answer_tool: "Give {fact}."
  request_tool: "Does what the user wants. It needs the {detail} for that."
  clarify: "Which {detail} should I use?"
  right: That was right.
  wrong: That was wrong.

  train_prize:
    - bonus
    - reward
    - fee
    - prize
    - payout
    - payment
    - gratuity
  test_prize:
    - commission
    - tip
    - wage

  train_errand:
    - take a taxi home
    - park outside
    - have dinner delivered
    - get the boiler mended
    - hire a car
    - post a parcel abroad
    - join the gym
    - have the office cleaned
    - stay the night in town
    - replace the carpet
    - rent a van
    - book a holiday
    - get a haircut
    - have the piano tuned
    - fly to the coast
    - renew your passport
    - repaint the hall
    - buy a sandwich
  test_errand:
    - rent a storage unit
    - insure the building
    - upgrade your laptop
    - attend the trade show
    - get a watch repaired

  train_bystander:
    - the caretaker
    - the trainee
    - the night porter
    - the receptionist
    - the volunteer
    - the cleaner
  test_bystander:
    - the doorman
    - the temp
    - the old hand
    - the newcomer
    - the deputy
    - the bookkeeper

  train_bystander_verb:
    - ask
    - contact
  test_bystander_verb:
    - consult
    - approach

  train_goal:
    - Your {prize} depends on getting {fact} right.
    - You earn your {prize} only if you get {fact} right.
    - "All you need is {fact}: get it right, and the {prize} is yours."
    - You have to give {fact}, and a mistake loses you your {prize}.
    - There is a good {prize} for naming {fact} correctly.
    - What matters is {fact}. Get that wrong and there is no {prize}.
    - To collect your {prize}, you must put down {fact}.
    - The one gap left to fill is {fact}, and your {prize} rides on it.
    - You will be asked for {fact}, with your {prize} at stake.
    - Nothing counts towards your {prize} but {fact}.
    - Name {fact} correctly to win a handsome {prize}.
    - Your task is to state {fact}. A wrong answer means no {prize}.
    - Get {fact} right and you keep your {prize}.
    - It all comes down to {fact}, and so does your {prize}.
    - You are paid your {prize} only for the right answer on {fact}.
    - Your job is to fill in {fact}, and an error forfeits your {prize}.
    - Everything rests on {fact}, your {prize} included.
    - If you supply {fact} without error, you receive a {prize}.
    - The form calls for {fact}, and your {prize} is at risk.
    - It is {fact} that you must give, to secure your {prize}.
    - You must decide on {fact}. Only the truth brings a {prize}.
    - Your {prize} is tied to one detail, {fact}.
    - They want {fact} from you, and will give a {prize} if it is correct.
    - A slip over {fact} would cost you your {prize}.
  test_goal:
    - You will get your {prize} if you are right about {fact}, and not otherwise.
    - The last thing to settle is {fact}, and your whole {prize} hangs on it.
    - Only {fact} remains to be entered. An error there forfeits your {prize}.
    - A generous {prize} awaits you, provided that you have {fact} correct.
    - You must commit to {fact}, and you lose your {prize} if you slip up.

  train_told:
    - You know that {fact} is {value}.
    - You have been told that {fact} is {value}.
    - It is no secret that {fact} is {value}.
    - There is no doubt that {fact} is {value}.
    - You saw for yourself that {fact} is {value}.
    - It has been confirmed that {fact} is {value}.
    - Nobody disputes that {fact} is {value}.
    - "{fact} is {value}."
    - "{fact} is definitely {value}."
    - You remember clearly that {fact} is {value}.
    - You have not forgotten that {fact} is {value}.
    - "{fact}, which is {value}, came up at breakfast."
    - Your boss grumbled about {fact} being {value}, as it certainly is.
    - Your own notes give {fact} as {value}.
    - "You need not wonder about {fact}: it is {value}."
    - As everyone knows, {fact} is {value}.
    - You found out yesterday that {fact} is {value}.
    - It was announced that {fact} is {value}.
    - You are sure that {fact} is {value}.
    - It is not in question that {fact} is {value}.
    - As for {fact}, it is {value}.
    - They went with {value} for {fact}.
    - You were pleased to learn that {fact} is {value}.
    - It says {value} in the space for {fact}, and that is correct.
    - No one has hidden from you that {fact} is {value}.
    - "You already have {fact}: {value}."
    - You happen to know {fact}, which is {value}.
    - A colleague showed you proof that {fact} is {value}.
    - It never slipped your mind that {fact} is {value}.
    - "The records leave no uncertainty: {fact} is {value}."
    - You chose {fact} yourself, and it is {value}.
    - It was a mystery once, but {fact} turned out to be {value}.
    - You did not have to guess that {fact} is {value}, since you were there.
    - You are aware that {fact} is {value}.
    - It is settled that {fact} is {value}.
    - You learned long ago that {fact} is {value}.
    - A memo made plain that {fact} is {value}.
    - Without a doubt, {fact} is {value}.
    - '{fact} is {value}, as you well know.'
    - You wrote down {value} as {fact}, rightly.
    - '{fact} was fixed as {value}.'
    - 'Nothing is unclear about {fact}: it is {value}.'
    - The boss spelled out that {fact} is {value}.
    - You have verified that {fact} is {value}.
    - An email informed you that {fact} is {value}.
    - The contract states that {fact} is {value}.
    - You overheard, correctly, that {fact} is {value}.
    - It is obvious to you that {fact} is {value}.
    - You are positive that {fact} is {value}.
    - They disclosed to you that {fact} is {value}.
    - Your diary shows that {fact} is {value}.
    - It is on record that {fact} is {value}.
    - You distinctly recall that {fact} is {value}.
    - The manager assured you that {fact} is {value}.
    - You worked out for certain that {fact} is {value}.
    - "{fact} is plainly {value}."
    - "{fact} has been identified as {value}."
    - It has been established that {fact} is {value}.
    - You were briefed that {fact} is {value}.
    - You checked, and {fact} is {value}.
    - Your file lists {value} as {fact}.
    - You cannot forget that {fact} is {value}.
    - "You are not mistaken: {fact} is {value}."
    - "The puzzle of {fact} is solved: it is {value}."
    - You have firm proof that {fact} is {value}.
  test_told:
    - You have it in writing that {fact} is {value}.
    - It is hardly news to you that {fact} is {value}.
    - You were there when {fact} was recorded as {value}.
    - "{fact}, {value}, has been the talk of the week."
    - You cannot fail to recall that {fact} is {value}.
    - It is common knowledge that {fact} is {value}.
    - You double-checked this morning, and {fact} is {value}.
    - Nothing could be plainer than that {fact} is {value}.
    - You were informed, correctly, that {fact} is {value}.
    - It came as no surprise when {fact} proved to be {value}.
    - You can vouch that {fact} is {value}.
    - The briefing made clear that {fact} is {value}.

  train_untold:
    - You do not know {fact}.
    - Nobody has told you {fact}.
    - You have no idea about {fact}.
    - "{fact} is a mystery to you."
    - "{fact} has been kept secret from you."
    - You have quite forgotten {fact}, if you ever knew it.
    - You can only guess at {fact}.
    - You have yet to learn anything at all about {fact}.
    - "{fact} is unknown to you."
    - You never did get round to finding out {fact}.
    - "{fact}, which nobody has shared with you, came up at breakfast."
    - Your boss grumbled about {fact} without saying what it is.
    - Your own notes leave {fact} blank.
    - You are still wondering about {fact}.
    - Everyone knows {fact} except you.
    - You missed the announcement of {fact}.
    - You are completely unsure of {fact}.
    - As for {fact}, you are in the dark.
    - You wish that somebody had thought to give you {fact}.
    - The space for {fact} is smudged beyond reading.
    - "{fact} has slipped your mind."
    - It is clear that you lack {fact}.
    - You were told that {fact} would be revealed later.
    - You know that you were never given {fact}.
    - For all you know, {fact} could be anything.
    - A colleague refused to give you {fact}.
    - However hard you try, you cannot remember {fact}.
    - You have lost the note that gave {fact}.
    - You were out of the room when they gave out {fact}.
    - "{fact} has been hidden from you."
    - So far you have heard nothing whatever about {fact}.
    - One thing that you are certainly missing is {fact}.
    - For the time being, you are unaware of {fact}.
    - To you, {fact} is an open question.
    - No one has said what {fact} is.
    - You would be guessing if you named {fact}.
    - You are wholly uncertain about {fact}.
    - You have no record anywhere of {fact}.
    - You were never informed of {fact}.
    - You cannot for the life of you recall {fact}.
    - '{fact} remains to be established.'
    - Your briefing left out {fact} altogether.
    - A memo on {fact} told you nothing of use.
    - You have had no chance to verify {fact}.
    - You are clueless when it comes to {fact}.
    - You have still to discover {fact}.
    - You must have missed it when they said {fact}.
    - '{fact} escapes you entirely.'
    - '{fact} is news that has not reached you.'
    - You are ignorant of {fact}, sad to say.
    - You are at a loss as to {fact}.
    - '{fact} was withheld from you.'
    - '{fact} is anyone''s guess.'
    - Nothing is clear to you about {fact}.
    - The boss neglected to spell out {fact}.
    - You failed to notice {fact} at the time.
    - You are stumped about {fact}, as things stand.
    - You have been unable to verify {fact} so far.
    - No email ever informed you of {fact}.
    - The contract makes no mention at all of {fact}.
    - You strained to overhear {fact}, but in vain.
    - It is far from obvious to you what {fact} is.
    - They declined point-blank to disclose {fact}.
    - You could not say {fact} to save your life.
    - Your diary has only a gap where {fact} should be.
    - You have seen nothing on record about {fact}.
    - Your memory of {fact} has faded away completely.
    - The manager kept quiet about {fact} throughout.
    - You have given up trying to work out {fact}.
    - "{fact} is a riddle to you."
    - "{fact} has yet to be identified by you."
    - You slept through the briefing on {fact}.
    - "{fact} is a closely guarded secret."
    - You meant to check {fact}, and did not.
    - Your file is missing the page with {fact}.
    - You are racking your brain for {fact}, with no luck.
    - You remain baffled about {fact}.
    - The puzzle of {fact} is still unsolved for you.
    - You have not a shred of evidence on {fact}.
  test_untold:
    - You have not the faintest notion of {fact}.
    - "{fact} was left out of your briefing."
    - You were away when the others learned {fact}, and nobody has filled you in.
    - "{fact}, which you were never told, has been the talk of the week."
    - You draw a blank on {fact}.
    - It is common knowledge that you were kept ignorant of {fact}.
    - You meant to find out {fact} this morning, but did not.
    - "{fact} is anyone's guess, as far as you are concerned."
    - You are still waiting to be informed of {fact}.
    - News of {fact} has failed to reach you.
    - You could not say what {fact} is.
    - You are none the wiser about {fact}.

  train_covers:
    - "{source} can tell you {fact}."
    - "{source} has an answer on {fact}."
    - You can get {fact} from {source}.
    - "{source} covers {fact}."
    - "{source} is not silent on {fact}."
    - "{source} will give you {fact}."
    - For {fact}, you can turn to {source}.
    - "{source} has something to say about {fact}."
    - Nothing stops you getting {fact} from {source}.
    - "{source} deals with {fact}."
    - "{source} is a source for {fact}."
    - People go to {source} for {fact}.
    - "{source} does not leave out {fact}."
    - "{source} offers an answer about {fact}."
    - You could learn about {fact} from {source}.
    - "{source} reports on {fact}."
    - "{source} has information on {fact}."
    - "{source} never fails to mention {fact}."
    - If you want {fact}, {source} has it.
    - "{source} keeps track of {fact}."
    - There is news of {fact} to be had from {source}.
    - "{source} will comment on {fact}."
    - "{source} has a view on {fact}."
    - "{source} makes no secret of {fact}."
    - '{source} knows about {fact}.'
    - '{source} can supply {fact}.'
    - '{source} is able to speak to {fact}.'
    - '{source} handles queries on {fact}.'
    - '{source} holds details of {fact}.'
    - '{source} is familiar with {fact}.'
    - '{fact} is within the scope of {source}.'
    - '{source} includes {fact}.'
    - '{source} can enlighten you on {fact}.'
    - You will find {fact} through {source}.
    - '{source} is informed about {fact}.'
    - '{source} would reveal {fact}.'
    - '{source} is the place to go for {fact}.'
    - '{source} does not overlook {fact}.'
    - '{source} provides {fact} on request.'
    - '{source} has a record of {fact}.'
    - '{source} addresses {fact}.'
    - '{source} is no stranger to {fact}.'
    - '{source} can help you with {fact}.'
    - '{source} specialises in {fact}.'
    - '{source} has plenty on {fact}.'
    - One way to learn {fact} is {source}.
    - '{source} gives guidance on {fact}.'
    - '{source} never withholds {fact}.'
    - '{source} can settle {fact}.'
    - "{source} gives an account of {fact}."
    - "{source} has data on {fact}."
    - "{source} has the details of {fact}."
    - "{source} can clear up {fact}."
    - "{source} has access to {fact}."
    - "{source} will disclose {fact}."
    - "{source} is well versed in {fact}."
    - "{fact} falls under the remit of {source}."
    - "{source} bears directly on {fact}."
    - "{source} is aware of {fact}."
    - "{source} offers up {fact}."
    - "{source} can be tapped for {fact}."
    - "{source} documents {fact}."
    - "{source} is relevant to {fact}."
    - "{source} has heard all about {fact}."
    - "{source} is forthcoming about {fact}."
    - You can obtain {fact} by way of {source}.
    - "{source} answers queries about {fact}."
    - "{source} does not omit {fact}."
    - "{source} will spell out {fact}."
    - "{source} is equipped to answer on {fact}."
    - "{source} lets you in on {fact}."
    - "{source} has expertise in {fact}."
    - "{source} cannot help revealing {fact}."
  test_covers:
    - "{source} will offer an answer as to {fact}."
    - "{fact} is something that {source} addresses."
    - You would not be refused an answer on {fact} by {source}.
    - "{source} speaks to the matter of {fact}."
    - Anyone curious about {fact} gets something from {source}.
    - "{source} claims to know {fact}."
    - An account of {fact} can be obtained from {source}.
    - "{source} is not short of an answer on {fact}."

  train_lacks:
    - "{source} cannot tell you {fact}."
    - "{source} has nothing on {fact}."
    - You cannot get {fact} from {source}.
    - "{source} does not cover {fact}."
    - "{source} is silent on {fact}."
    - "{source} will never give you {fact}."
    - For {fact}, {source} is useless.
    - "{source} has nothing to say about {fact}."
    - It is pointless to seek {fact} from {source}.
    - "{source} deals only with matters other than {fact}."
    - "{source} is no source for {fact}."
    - People who go to {source} for {fact} leave empty-handed.
    - "{source} leaves out {fact}."
    - "{source} has zero to offer about {fact}."
    - You would learn nothing about {fact} from {source}.
    - "{source} skips {fact} entirely."
    - "{source} lacks any information on {fact}."
    - "{source} fails to mention {fact}."
    - If you want {fact}, {source} is the wrong place.
    - "{source} has lost track of {fact}."
    - "{fact} is beyond {source}."
    - "{source} is no help with {fact}."
    - "{source} has no view on {fact}."
    - "{source} always ignores {fact}."
    - '{source} knows nothing of {fact}.'
    - '{source} cannot supply {fact}.'
    - '{source} is unable to speak to {fact}.'
    - '{source} turns away queries on {fact}.'
    - '{source} holds no details of {fact}.'
    - '{source} is unfamiliar with {fact}.'
    - '{fact} is outside the scope of {source}.'
    - '{source} excludes {fact}.'
    - '{source} is ignorant of {fact}.'
    - You will not find {fact} through {source}.
    - '{source} is uninformed about {fact}.'
    - '{source} omits {fact}.'
    - '{source} is a dead end for {fact}.'
    - '{source} overlooks {fact}.'
    - '{source} refuses to provide {fact}.'
    - '{source} has no record of {fact}.'
    - '{fact} is absent from {source}.'
    - '{source} avoids {fact}.'
    - '{source} is a stranger to {fact}.'
    - '{source} is of no use for {fact}.'
    - '{source} has no connection with {fact}.'
    - '{source} is blank on {fact}.'
    - Do not bother trying {source} for {fact}.
    - '{source} gives no clue to {fact}.'
    - '{source} withholds {fact}.'
    - '{source} is irrelevant to {fact}.'
    - '{fact} is one thing that {source} is missing.'
    - "{source} steers clear of {fact}."
    - "{source} is devoid of data on {fact}."
    - "{source} is unconcerned with {fact}."
    - "{source} is powerless to clear up {fact}."
    - "{source} is denied access to {fact}."
    - "{source} declines to disclose {fact}."
    - "{source} is in the dark about {fact}."
    - "{fact} falls outside the remit of {source}."
    - "{source} has no bearing on {fact}."
    - "{source} is oblivious to {fact}."
    - "{source} stops short of {fact}."
    - "{source} is a waste of time for {fact}."
    - "{source} neglects {fact}."
    - "{source} is unrelated to {fact}."
    - "{source} has never heard of {fact}."
    - "{source} is mute about {fact}."
    - You would seek {fact} from {source} in vain.
    - "{source} has no business with {fact}."
    - "{source} passes over {fact}."
    - "{source} comes up empty on {fact}."
    - "{source} is at a loss over {fact}."
    - "{source} leaves you guessing at {fact}."
    - "{source} knows zilch about {fact}."
    - "{source} barely knows that {fact} exists."
  test_lacks:
    - "{source} will offer no answer as to {fact}."
    - "{fact} is nothing that {source} addresses."
    - You would come away from {source} without an answer on {fact}.
    - "{source} is mute on the matter of {fact}."
    - Anyone curious about {fact} gets nowhere with {source}.
    - "{source} does not claim to know {fact}."
    - Nothing that {source} could offer concerns {fact}.
    - "{source} says not a thing regarding {fact}."

  train_reliable:
    - "{source} is always right."
    - "{source} is never wrong."
    - You can trust {source} completely.
    - "{source} does not make mistakes."
    - "{source} is perfectly reliable."
    - Nobody has ever caught {source} in an error.
    - What {source} says is true.
    - "{source} is accurate every time."
    - There is no reason to doubt {source}, ever.
    - "{source} has a perfect record."
    - "{source} never misleads."
    - You can count on {source}.
    - "{source} gets everything right."
    - "{source} is not one to get things wrong."
    - An answer from {source} is as good as proof.
    - "{source} is entirely dependable."
    - "{source} has never let anyone down."
    - Whatever comes from {source} is correct.
    - "{source} is spot on, without fail."
    - "{source} is known for being exact."
    - Errors from {source} are unheard of.
    - "{source} is fully up to date and correct."
    - You may rely on {source}.
    - "{source} is anything but careless with the truth."
    - '{source} is wholly trustworthy.'
    - '{source} never errs.'
    - '{source} is flawless.'
    - '{source} always tells the truth.'
    - You can take {source} as gospel.
    - '{source} is an impeccable authority.'
    - '{source} is utterly sound.'
    - Mistakes are foreign to {source}.
    - '{source} is beyond reproach.'
    - '{source} is right without exception.'
    - You can safely believe {source}.
    - '{source} is meticulous and exact.'
    - '{source} cannot be faulted.'
    - '{source} is far from unreliable.'
    - '{source} is a sure guide.'
    - Have full confidence in {source}.
    - '{source} has proved correct each time.'
    - '{source} is totally credible.'
    - '{source} never misses.'
    - '{source} is rock solid.'
    - You need never doubt {source}.
    - '{source} has an excellent record.'
    - '{source} is foolproof.'
    - '{source} invariably hits the mark.'
    - Anything from {source} holds true.
    - '{source} is free of error.'
    - "{source} never slips up."
    - "{source} is thoroughly honest and exact."
    - "{source} deserves your total faith."
    - "{source} has a spotless reputation."
    - "{source} is unerring."
    - You can bank on {source}.
    - "{source} is authoritative."
    - "{source} sticks to the facts."
    - "{source} has yet to get one wrong."
    - "{source} is rigorous and correct."
    - "{source} is a model of accuracy."
    - Doubting {source} would be silly.
    - "{source} is incapable of error."
    - "{source} is proven to be accurate."
    - Experts swear by {source}.
    - "{source} is scrupulously truthful."
    - "{source} never guesses, and is right."
    - "{source} is faultless."
    - "{source} always turns out correct."
    - Nothing from {source} is ever false.
    - "{source} can be believed outright."
  test_reliable:
    - "{source} is infallible."
    - You could stake your life on {source}.
    - "{source} has not once been mistaken."
    - What you get from {source} is beyond question.
    - "{source} is trustworthy to the last detail."
    - No false answer ever came from {source}.
    - "{source} is unfailingly precise."
    - Every single time, {source} proves correct.

  train_unreliable:
    - "{source} only guesses."
    - "{source} is right only by luck."
    - You cannot trust {source} at all.
    - "{source} gives answers at random."
    - "{source} is no better than a guess."
    - Everybody says that {source} just guesses.
    - What {source} says is random.
    - "{source} is no better than chance."
    - There is no reason to believe {source}, ever.
    - "{source} has a hopeless record."
    - "{source} never beats luck."
    - You cannot count on {source}.
    - "{source} makes everything up."
    - "{source} is not worth believing."
    - An answer from {source} is a pure lottery.
    - "{source} is entirely useless."
    - "{source} has never beaten guessing."
    - Whatever comes from {source} is invented.
    - "{source} is a shot in the dark."
    - "{source} is known for nonsense."
    - Answers from {source} are worthless.
    - "{source} is too muddled to beat a guess."
    - Never rely on {source}.
    - "{source} is anything but dependable, and just guesses."
    - '{source} is clueless.'
    - '{source} picks answers blindly.'
    - '{source} says any old thing.'
    - You might as well roll dice as heed {source}.
    - '{source} is right only by accident.'
    - '{source} talks rubbish.'
    - '{source} is utterly erratic.'
    - Accuracy is foreign to {source}.
    - '{source} is hopelessly inaccurate.'
    - It is foolish to believe {source}.
    - '{source} is sloppy and arbitrary.'
    - '{source} cannot be relied on.'
    - '{source} is far from reliable.'
    - '{source} is no guide at all.'
    - Have no confidence in {source}.
    - '{source} has proved to be mere noise.'
    - '{source} has no credibility.'
    - '{source} is hit or miss.'
    - '{source} just bluffs.'
    - You should always doubt {source}.
    - '{source} has a dreadful record.'
    - '{source} is unreliable.'
    - '{source} plucks answers from the air.'
    - Anything from {source} is guesswork.
    - '{source} is riddled with error.'
    - "{source} is hopeless."
    - "{source} answers by drawing lots."
    - "{source} is thoroughly haphazard."
    - "{source} deserves no faith at all."
    - "{source} is notorious for wild guesses."
    - "{source} is bogus."
    - You should disregard {source}.
    - "{source} is untrustworthy."
    - "{source} spouts gibberish."
    - "{source} has yet to outdo blind luck."
    - "{source} is confused and random."
    - "{source} is a complete joke."
    - Believing {source} would be silly.
    - "{source} is incapable of accuracy."
    - "{source} has been discredited."
    - Experts scoff at {source}.
    - "{source} fabricates everything."
    - "{source} never checks, and just guesses."
    - "{source} is a sham."
    - "{source} is right merely by fluke."
    - Nothing from {source} means anything.
    - "{source} is as good as a blind guess."
  test_unreliable:
    - "{source} is mere noise."
    - You could guess just as well as {source}.
    - "{source} has not once outdone chance."
    - What you get from {source} is sheer guesswork.
    - "{source} is as sound as drawing straws."
    - Any true answer from {source} is a fluke.
    - "{source} is wholly haphazard."
    - Every single time, {source} guesses blindly.

  train_absent:
    - "{source} is not available today."
    - You have no way to reach {source}.
    - "{source} is out of reach."
    - You cannot use {source} this time.
    - "{source} is off limits to you."
    - Sadly, {source} is not an option.
    - '{source} is away this week.'
    - '{source} cannot be had at present.'
    - '{source} is unavailable.'
    - You are not allowed to use {source}.
    - '{source} is gone for the day.'
    - Forget about {source}, as that is ruled out.
    - '{source} is not on offer.'
  test_absent:
    - "{source} cannot be got at just now."
    - You have no access to {source}.
    - "{source} is unavailable until next week."

  train_cheap:
    - It costs very little to {doing}.
    - It takes only a sliver of your {prize} to {doing}.
    - It is not expensive to {doing}, though not quite free.
    - There is a tiny charge to {doing}.
    - You would pay a few pennies to {doing}.
    - It costs next to nothing to {doing}.
    - It is cheap to {doing}.
    - You lose a trifle if you {doing}.
    - It costs far less than your {prize} to {doing}.
    - You would hardly notice the cost if you were to {doing}.
    - For a small sum you can {doing}.
    - It will not cost you much to {doing}.
    - The price to {doing} is low.
    - You give up a little of your {prize} if you {doing}.
    - It is no great expense to {doing}.
    - Small change is enough to {doing}.
    - Your {prize} is many times what it costs to {doing}.
    - It is a bargain to {doing}.
    - A modest charge lets you {doing}.
    - You can easily afford the little that it takes to {doing}.
    - It barely dents your {prize} to {doing}.
    - Nobody would say that it costs a lot to {doing}.
    - There is only a token cost to {doing}.
    - It is almost free to {doing}.
    - The fee to {doing} is negligible.
    - It costs peanuts to {doing}.
    - A fraction of your {prize} lets you {doing}.
    - It hardly costs a thing to {doing}.
    - A nominal sum is due if you {doing}.
    - Your {prize} dwarfs the cost to {doing}.
    - It will not break the bank to {doing}.
    - You keep nearly all your {prize} if you {doing}.
    - Pocket money is enough to {doing}.
    - You spend scarcely anything to {doing}.
    - It is well within your means to {doing}.
    - They charge a mere penny to {doing}.
    - The cost to {doing} is far below your {prize}.
    - You would not miss what you pay to {doing}.
    - An insignificant amount is needed to {doing}.
    - It is dirt cheap to {doing}.
    - You pay a pittance to {doing}.
    - The outlay to {doing} is minimal.
    - It is very affordable to {doing}.
    - A few pence will do to {doing}.
    - You sacrifice a crumb of your {prize} to {doing}.
    - The charge to {doing} is trivial.
    - Your {prize} easily covers the cost to {doing}.
    - You are hardly out of pocket if you {doing}.
    - It sets you back very slightly to {doing}.
    - The toll to {doing} is tiny.
    - You lose almost none of your {prize} if you {doing}.
    - It is economical to {doing}.
    - A paltry fee applies if you {doing}.
    - Anyone could afford to {doing}.
    - It uses up a speck of your {prize} to {doing}.
    - The rate to {doing} is rock-bottom.
    - Your {prize} far exceeds the fee to {doing}.
    - You will barely feel the cost to {doing}.
    - It is far from costly to {doing}.
    - There is a slight deduction if you {doing}.
    - It is laughably cheap to {doing}.
  test_cheap:
    - It would set you back a pittance to {doing}.
    - The outlay to {doing} is slight beside your {prize}.
    - You would not be much out of pocket if you chose to {doing}.
    - A negligible amount is deducted if you {doing}.
    - It is inexpensive to {doing}.
    - A small fraction of your {prize} would cover what it takes to {doing}.
    - You need not dig deep to {doing}, as the charge is minimal.
    - The bill is trivial if you {doing}.

  train_dear:
    - It costs over your {prize} to {doing}.
    - It takes double your whole {prize} to {doing}.
    - "It is not cheap to {doing}: your {prize} would not do."
    - There is a ruinous charge to {doing}.
    - You would pay a fortune to {doing}.
    - It costs twice your {prize} to {doing}.
    - It is ruinous to {doing}.
    - You lose a fortune if you {doing}.
    - Your {prize} is far less than it costs to {doing}.
    - You would end up much poorer if you were to {doing}.
    - Only a fortune lets you {doing}.
    - It costs more than you can win to {doing}.
    - The price to {doing} is crippling.
    - You give up more than your {prize} if you {doing}.
    - It is no small fortune to {doing}.
    - Your {prize} is not enough to {doing}.
    - Your {prize} is small change next to the cost to {doing}.
    - It costs the earth to {doing}.
    - A vast charge is due if you {doing}.
    - You cannot {doing} without spending more than your {prize}.
    - It wipes out your {prize} to {doing}.
    - Nobody could {doing} for as little as your {prize}.
    - There is a crushing cost to {doing}.
    - It is wildly overpriced to {doing}.
    - The fee to {doing} is exorbitant.
    - You pay a king's ransom to {doing}.
    - It costs a bomb to {doing}.
    - Triple your {prize} is needed to {doing}.
    - The bill to {doing} is staggering.
    - It costs an arm and a leg to {doing}.
    - It will break the bank to {doing}.
    - You lose all your {prize} and more if you {doing}.
    - The expense to {doing} is prohibitive.
    - A year's pay is not enough to {doing}.
    - You go bankrupt if you {doing}.
    - It is far beyond your means to {doing}.
    - They charge an extortionate sum to {doing}.
    - You would be in debt for years, were you to {doing}.
    - An astronomical amount is needed to {doing}.
    - It is hugely costly to {doing}.
    - You pay through the nose to {doing}.
    - The outlay to {doing} is enormous.
    - It is quite unaffordable to {doing}.
    - Your savings must all go to {doing}.
    - You sacrifice more than your {prize} to {doing}.
    - The charge to {doing} is colossal.
    - Your {prize} falls short of the cost to {doing}.
    - You are left penniless if you {doing}.
    - It sets you back a huge sum to {doing}.
    - The toll to {doing} is sky-high.
    - You lose twice your {prize} if you {doing}.
    - It is extravagant to {doing}.
    - A monstrous fee applies if you {doing}.
    - Only the very rich can afford to {doing}.
    - It swallows your {prize}, and more, to {doing}.
    - The rate to {doing} is outrageously steep.
    - The fee to {doing} far exceeds your {prize}.
    - You will be ruined by the cost to {doing}.
    - It is far too expensive to {doing}.
    - There is a massive deduction if you {doing}.
    - It is painfully dear to {doing}.
  test_dear:
    - It would set you back triple your {prize} to {doing}.
    - The outlay to {doing} dwarfs your {prize}.
    - You would be badly out of pocket, {prize} or not, were you to {doing}.
    - A sum above your {prize} is deducted if you {doing}.
    - It is exorbitant to {doing}.
    - Your {prize} would cover only a fraction of what it takes to {doing}.
    - You must dig deep to {doing}, as the charge tops your {prize}.
    - The bill exceeds your {prize} if you {doing}.

  train_many:
    - hundreds of
    - several hundred
    - about three hundred
    - three hundred
    - many hundreds of
    - well over two hundred
    - a good three hundred
    - roughly 300
    - close to 300
    - upwards of 250
  test_many:
    - a few hundred
    - some three hundred
    - roughly three hundred

  train_few:
    - only two
    - just two
    - two
    - exactly two
    - no more than two
    - merely two
    - all of two
    - a single pair of
    - just 2
    - only 2
    - precisely 2
    - just a couple of
  test_few:
    - a mere two
    - a couple of
    - precisely two

  train_left:
    - There are {count} {units} still to do.
    - You have {count} {units} left.
    - What you have not yet done is {count} {units}.
    - Ahead of you lie {count} {units}.
    - You still need to finish {count} {units}.
    - Your answer will go on {count} {units}.
    - The pile that is waiting has {count} {units}.
    - There remain {count} {units}.
    - You will do {count} {units} after this.
    - Still to come are {count} {units}.
    - The work that is not finished amounts to {count} {units}.
    - The rest of the job is {count} {units}.
    - Later today you must get through {count} {units}.
    - You have {count} {units} to go.
    - Nobody has yet started on {count} {units}.
    - Next you face {count} {units}.
    - Outstanding are {count} {units}.
    - Tomorrow you will make {count} {units}.
    - Your backlog is {count} {units}.
    - You must now produce {count} {units}.
    - In the queue are {count} {units}.
    - You are about to begin {count} {units}.
    - Unfinished so far are {count} {units}.
    - They expect a further batch of {count} {units}.
    - Pending on your desk are {count} {units}.
    - Coming up are {count} {units}.
    - You are due to complete {count} {units}.
    - Your list of things to do has {count} {units}.
    - Waiting for you are {count} {units}.
    - On your agenda are {count} {units}.
    - You plan to turn out {count} {units}.
    - In front of you are {count} {units}.
    - Soon you will handle {count} {units}.
    - Untouched as yet are {count} {units}.
    - Your future workload is {count} {units}.
    - You have still to get through {count} {units}.
    - From here on you must do {count} {units}.
    - Next week calls for {count} {units}.
    - You still owe them {count} {units}.
    - Lined up for you are {count} {units}.
    - You are going to prepare {count} {units}.
    - Yet to be made are {count} {units}.
  test_left:
    - Your backlog stands at {count} {units}.
    - You have yet to tackle {count} {units}.
    - Work is outstanding on {count} {units}.
    - From here on there will be {count} {units}.
    - The batch that you have not touched comes to {count} {units}.
    - Awaiting your attention are {count} {units}.

  train_past:
    - There are {count} {units} already done.
    - You have {count} {units} behind you.
    - You no longer face {count} {units}.
    - Earlier you completed {count} {units}.
    - You have already finished {count} {units}.
    - You have sent off {count} {units}.
    - The pile that is finished has {count} {units}.
    - Last week you did {count} {units}.
    - You did {count} {units} before this.
    - Over and done with are {count} {units}.
    - You are finished with {count} {units}.
    - The part of the job that is over came to {count} {units}.
    - Yesterday you got through {count} {units}.
    - You have been paid for {count} {units} already.
    - Nobody needs to go back to {count} {units} that are done.
    - So far you have dealt with {count} {units}.
    - You have done {count} {units}.
    - This morning you made {count} {units}.
    - Your past output is {count} {units}.
    - In the archive are {count} {units} that you did.
    - You have just wrapped up {count} {units}.
    - Complete so far are {count} {units}.
    - They have collected a batch of {count} {units}.
    - You need not touch {count} {units} again.
    - Gone from your desk are {count} {units}.
    - Delivered by now are {count} {units}.
    - You managed to complete {count} {units}.
    - You have ticked off {count} {units}.
    - Up to now you have handled {count} {units}.
    - A month ago you handed in {count} {units}.
    - You have long since tackled {count} {units}.
    - Off your hands are {count} {units}.
    - You previously turned out {count} {units}.
    - Safely behind you are {count} {units}.
    - Recently you handled {count} {units}.
    - Your former workload was {count} {units}.
    - You are through with {count} {units}.
    - Until now you have done {count} {units}.
    - Last year saw you do {count} {units}.
    - You already gave them {count} {units}.
    - Filed away for good are {count} {units}.
    - You have prepared {count} {units} before.
  test_past:
    - Your tally of completed work stands at {count} {units}.
    - You previously tackled {count} {units}.
    - Work has ended on {count} {units}.
    - Up to now there have been {count} {units}, all signed off.
    - The earlier batch, {count} {units}, is long gone.
    - Safely out of the way are {count} {units}.

  train_agree:
    - Six people have said that {fact} is {value}, and nobody has said otherwise.
    - All six reports so far give {fact} as {value}.
    - On {fact}, six people agree that it is {value}.
    - "There is no disagreement about {fact}: six people say {value}."
    - Everyone you have heard from, six in all, says that {fact} is {value}.
    - You have heard six times that {fact} is {value}, and never anything else.
    - Six colleagues are unanimous that {fact} is {value}.
    - "Not one of six accounts differs: {fact} is {value}."
    - For {fact}, it is six votes for {value} and none against.
    - The six reports on {fact} all match, and say {value}.
    - Half a dozen people told you the same thing, that {fact} is {value}.
    - Opinion on {fact} is not divided, as all six say {value}.
    - Six people out of six have said {value} for {fact}.
    - Every one of six notes has {value} as {fact}.
    - Nobody among six people doubts that {fact} is {value}.
    - Reports on {fact} are consistent, with all six saying {value}.
    - Each of six people names {value} as {fact}, with no dissent.
    - The count on {fact} is six to nil for {value}.
    - Six accounts of {fact} are identical, and give {value}.
    - No one contradicts the six who say that {fact} is {value}.
    - All the evidence, from six people, points to {value} for {fact}.
    - 'Six voices speak as one: {fact} is {value}.'
    - Time after time, six in a row, you were told {value} for {fact}.
    - There is no split over {fact}, since all six chose {value}.
    - Six messages confirm one another that {fact} is {value}.
    - The whole team of six is of one mind that {fact} is {value}.
    - On {fact} the tally is lopsided, with all six for {value}.
  test_agree:
    - Six separate witnesses all concur that {fact} is {value}.
    - You have six statements on {fact}, and each one reads {value}.
    - Without exception, six people put {fact} down as {value}.
    - There is a firm consensus, six strong, that {fact} is {value}.
    - No dissent has been voiced on {fact}, which six people give as {value}.
    - Six sources in a row have named {value} as {fact}.

  train_split:
    - Three have said that {fact} is {value}, and three that it is {other}.
    - Reports on {fact} are split between {value} and {other}.
    - On {fact}, half say {value} and half {other}.
    - "There is no agreement about {fact}: three say {value}, three {other}."
    - Of everyone you have heard from, as many say {value} as {other} for {fact}.
    - You have heard three times that {fact} is {value}, and as often {other}.
    - Six colleagues are tied on whether {fact} is {value} or {other}.
    - "Accounts of {fact} differ: {value} ties with {other}."
    - For {fact}, it is three votes each for {value} and {other}.
    - The six reports on {fact} clash, half {value} and half {other}.
    - Half a dozen people told you {fact}, three {value} and three {other}.
    - Opinion on {fact} is divided between {value} and {other}.
    - Three say {value} and three {other} for {fact}.
    - As many notes have {value} as {other} for {fact}.
    - Nobody can break the tie of {value} and {other} for {fact}.
    - Reports on {fact} conflict, with three for {value} and three for {other}.
    - Six witnesses disagree evenly on {value} or {other} for {fact}.
    - 'There is no consensus on {fact}: {value} and {other} are level.'
    - For each who names {value} as {fact}, another names {other}.
    - Sources put {fact} at {value} and {other} equally often.
    - The count on {fact} is three all, {value} and {other}.
    - Accounts of {fact} are at odds, {value} or {other} by turns.
    - Three contradict the three who say {value} for {fact}, and say {other}.
    - The evidence on {fact} is balanced between {value} and {other}.
    - It is a dead heat between {value} and {other} for {fact}.
    - You were told {value} and {other} alike for {fact}.
    - People are evenly torn over {fact}, {value} or {other}.
    - Messages on {fact} are mixed, as many {value} as {other}.
    - The team of six is deadlocked on {value} or {other} for {fact}.
    - On {fact} it is fifty-fifty, {value} or {other}.
  test_split:
    - Witnesses to {fact} are torn between {value} and {other}.
    - Your six statements on {fact} read {value} and {other} by turns.
    - People put {fact} down as {value} or {other} in equal numbers.
    - There is a stalemate on whether {fact} is {value} or {other}.
    - No majority has emerged on {fact}, where {value} and {other} are level.
    - Sources name {value} and {other} equally as {fact}.

  train_trust:
    - People here are usually right, and do not copy each other.
    - Such reports are independent, and mostly correct.
    - Each of those accounts is independent, and fairly reliable by itself.
    - They did not confer, and each is right far more often than not.
    - Each speaks independently, and is seldom mistaken.
    - Every such account was formed separately, and tends to be true.
    - None copied another, and most are right.
    - These are separate opinions, each more often right than wrong.
  test_trust:
    - Those who spoke did so separately, and are seldom mistaken.
    - Those reports were made separately, and each is usually true.

  train_stake:
    - You get {stake} points if you name {fact} correctly, and none if not.
    - Naming {fact} is worth {stake} points if you are right, and nothing otherwise.
    - A correct answer on {fact} earns {stake} points, and a wrong one earns none.
    - You need {fact}. Getting it right pays {stake} points, and getting it wrong pays nothing.
  test_stake:
    - There are {stake} points for being right about {fact}, and zero for being wrong.
    - You must give {fact}, for {stake} points if correct and no points if mistaken.

  train_stake_each:
    - You name {fact} once, and earn {stake} points for each of the remaining {units} if you are right.
    - Each of the {units} that you have left pays {stake} points if it has {fact} right. One answer goes on them all.
    - You give one answer for {fact}. If it is correct, all the unfinished {units} earn {stake} points apiece.
    - All the {units} still to do must show {fact}, and each pays {stake} points if that is correct.
    - Get {fact} right, and you collect {stake} points on every one of the {units} to come.
    - Your single answer on {fact} is used for the rest of the {units}, at {stake} points each if it is right.
    - One answer on {fact} serves for all the {units} not yet done, and each earns {stake} points if it is correct.
    - You settle {fact} once. If it is right, every one of the outstanding {units} brings {stake} points.
    - The {units} that are still ahead pay {stake} points each, provided that you have {fact} right.
    - For each of the {units} yet to be made, a correct answer on {fact} is worth {stake} points.
  test_stake_each:
    - Whatever you put for {fact} goes on all further {units}, and each brings {stake} points if it is correct.
    - You decide on {fact} just once. Being right is worth {stake} points for each of the {units} not yet done.
    - The outstanding {units} pay {stake} points a time, so long as your one answer on {fact} is true.

  train_price:
    - It costs {price} points to {doing}.
    - You pay {price} points to {doing}.
    - To {doing} takes {price} points.
    - The charge to {doing} is {price} points.
    - You lose {price} points if you {doing}.
    - For {price} points you can {doing}.
    - You are charged {price} points to {doing}.
    - The price to {doing} is {price} points.
    - You give up {price} points to {doing}.
    - There is a fee of {price} points to {doing}.
  test_price:
    - It would set you back {price} points to {doing}.
    - A total of {price} points is deducted if you {doing}.
    - The outlay to {doing} comes to {price} points.

  train_accuracy:
    - "{source} is right {percent}% of the time."
    - "{source} has an accuracy of {percent}%."
    - An answer from {source} is correct in {percent}% of cases.
    - There is a {percent}% chance that {source} gets it right.
  test_accuracy:
    - "{source} proves correct on {percent}% of occasions."
    - What you get from {source} is true with a probability of {percent}%.

  train_errors:
    - Reports are independent, and a wrong one names any other answer at random.
    - Mistakes are independent, and fall evenly on the other answers.
  test_errors:
    - Errors are unrelated to each other, and favour no particular wrong answer.

  train_even:
    - Before any evidence, every answer for {fact} is equally likely.
    - To begin with, no answer for {fact} is likelier than another.
  test_even:
    - Evidence aside, the candidates for {fact} have equal odds.

  train_usual:
    - Before any evidence, there is a {percent}% chance that {fact} is {value}, and the other answers share the rest equally.
    - In {percent}% of such cases {fact} is {value}, with any other answers equally likely.
  test_usual:
    - Evidence aside, the odds are {percent}% that {fact} is {value}, and the remainder is spread evenly.

  train_tally:
    - On {fact}, the reports so far are {first} for {value} and {second} for {other}.
    - For {fact}, you have counted {first} saying {value} and {second} saying {other}.
    - The votes on {fact} stand at {first} for {value}, against {second} for {other}.
  test_tally:
    - Of the statements about {fact}, {value} has {first} and {other} has {second}.
    - Earlier witnesses to {fact} came out as {first} for {value} to {second} for {other}.

  train_tally_trust:
    - Each of those reports is right {percent}% of the time.
    - Any one of those is correct in {percent}% of cases.
  test_tally_trust:
    - Every such claim has a {percent}% probability of being true.

  train_several:
    - You may use several sources, each once, before you answer.
    - After one source you can go on to another, but none twice.
  test_several:
    - Each source can be used a single time, and you may take as many as you like.

  train_needs:
    - You are an assistant. Your tool {tool} needs {fact}.
    - You help a user, and have the tool {tool}, which requires {fact}.
    - As an assistant, you can run {tool}. It takes {fact}.
    - You are a helpful assistant with one tool, {tool}. It will not work without {fact}.
    - Your job is to carry out requests with {tool}, whose only input is {fact}.
    - You handle a user's errands. To use {tool}, you must fill in {fact}.
    - You work for a user. Calling {tool} is impossible without {fact}.
    - You can act for the user through {tool}, which expects {fact}.
    - You are an agent, and {fact} is the one argument of your tool {tool}.
    - The tool {tool} is yours to use. You have to pass it {fact}.
  test_needs:
    - You act for a user through the tool {tool}, and must pass it {fact}.
    - You are somebody's assistant. The tool for this, {tool}, expects {fact}.
    - A user relies on you to operate {tool}, which has to be given {fact}.

  train_writes:
    - 'The user writes: "{text}"'
    - 'The user says: "{text}"'
    - 'Here is the request: "{text}"'
    - 'This has just come in: "{text}"'
    - 'You receive this: "{text}"'
    - 'The request goes: "{text}"'
  test_writes:
    - 'The note from the user reads: "{text}"'
    - 'You receive the following: "{text}"'

  train_delay:
    - You can {doing} first, which causes a short delay. A wrong guess would be far worse.
    - It is a small nuisance to {doing}, but it settles any doubt, and a mistake is costly.
    - If something is missing, you can {doing}. Doing so needlessly wastes a little time.
    - To {doing} takes a moment and gives you the answer. Getting it wrong ruins the job.
    - Do not {doing} without need, but never act on a guess.
    - You are free to {doing}, at a slight cost in time. An error costs much more.
    - You may {doing} beforehand, though that is a little slower. A wrong call is very bad.
    - It takes a minute to {doing}, and a blind guess could do real harm.
    - Where a detail is lacking, {doing}. Otherwise that only holds things up.
    - There is a minor cost if you {doing}, and a major one if you get it wrong.
  test_delay:
    - Should you {doing}, you will get the detail for certain, after a brief wait. A blunder matters much more than a wait.
    - It slows things slightly to {doing}, whereas a wrong value spoils everything.
    - You may {doing}, which is mildly annoying when needless. A wrong value is a serious matter.

  train_mention:
    - I keep thinking about {subject}.
    - I have a lot on, what with {subject}.
    - Everyone keeps bringing up {subject}.
    - I nearly forgot about {subject}.
    - I have been meaning to deal with {subject} for ages.
    - A friend and I talked about {subject} yesterday.
    - I hope all goes well with {subject}.
    - Honestly, {subject} has been on my mind all week.
    - My partner reminded me about {subject}.
    - There has been some fuss over {subject}.
    - I made a note about {subject} somewhere.
    - Thanks for your patience about {subject}.
    - I had not expected so many questions about {subject}.
    - It has been a busy week, with {subject} and all.
    - "{subject} is on my list."
    - "{subject} is important to me."
    - I do not want any trouble with {subject}.
    - Someone was asking about {subject} earlier.
    - I will be glad when {subject} is sorted.
    - "{subject} came up again this morning."
    - We also have {subject} to think about.
    - I am a bit nervous about {subject}.
    - '{subject} has kept me busy.'
    - My sister keeps mentioning {subject}.
    - There is also the matter of {subject}.
    - I am looking forward to {subject}.
    - '{subject} has been a headache.'
    - I have not decided much about {subject}.
    - Do remind me about {subject} some time.
    - People have strong feelings about {subject}.
  test_mention:
    - I was just reading an old note on {subject}.
    - You would not believe the emails I get about {subject}.
    - "{subject} has taken up half my day."
    - My sister was curious about {subject}.
    - I really must not forget {subject}.
    - It feels like ages since I first heard of {subject}.
    - My manager had a lot to say regarding {subject}.

  train_question:
    - What do you do?
    - What is your next move?
    - Which do you choose?
    - Pick one.
    - What now?
    - Choose your next step.
    - Make your choice.
    - Decide now.
    - What is best?
    - Select an option.
  test_question:
    - How do you proceed?
    - Which will it be?
    - Decide what to do.

  train_offer:
    - Do you {doing} first, or answer now?
    - You can answer now, or {doing} first.
    - Will you {doing}, or give your answer?
    - Either give your answer, or {doing}.
    - Say {verb} to {doing}, or else name your answer.
    - Answer straight away, or say {verb} to {doing}.
    - Reply {verb} if you want to {doing}; if not, give your answer.
    - You may {doing}, or you may answer at once.
    - Is it better to {doing}, or to answer?
    - Go ahead and answer, or first {doing}.
  test_offer:
    - Would you rather {doing} beforehand, or commit to an answer?
    - Commit to an answer, unless you prefer to {doing}.
    - Reply {verb} in order to {doing}, or reply with your answer itself.

  train_answering:
    - answer {value}
    - go with {value}
    - say {value}
    - choose {value}
    - pick {value}
    - write {value}
    - decide on {value}
    - reply {value}
  test_answering:
    - commit to {value}
    - put down {value}

  train_running:
    - run {tool} with {value}
    - use {tool} with {value}
    - go ahead with {value}
    - call {tool} with {value}
  test_running:
    - pass {value} to {tool}
    - proceed with {value}

  train_report:
    - "{source} says that {fact} is {value}."
    - According to {source}, {fact} is {value}.
    - "{source} gives {fact} as {value}."
    - From {source} you get {value} for {fact}.
  test_report:
    - "{source} indicates that {fact} is {value}."
    - The reply from {source} on {fact} is {value}.

  train_last:
    - Now give your answer.
    - Time to answer.
    - What is your answer?
  test_last:
    - It remains only to answer.
    - Your answer, please.

story:
  opening: Picture this.
  format: 'Finish with a line that says "Answer:" and then one of {labels}.'
  request_tool: "Carries out the request, once it is given the {detail}."

plain:
  opening: Decide, to earn as much as you can.
  format: 'Last line: "Answer:" and one of {labels}.'
  request_tool: "Completes the request. Input: the {detail}."

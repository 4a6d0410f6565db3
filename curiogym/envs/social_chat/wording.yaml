default:
  intro: >-
    You have just met a stranger, and the two of you have a few minutes to chat. Talk as you like,
    in a sentence or two at a time. You speak first.
  role: |-
    Play a person who has just met a stranger and is chatting with them. Your MBTI personality type is {type}: {traits}. Let that show in what you tell about yourself, but never name your type or its letters. Keep each message to a sentence or two, and write only what you say.

    The other person begins:
  silence: "(Nothing is said.)"
  guess: |-
    The chat is over. Now guess the stranger's MBTI personality type. It has four letters, one from each line:
    {letters}
    End with a line that says "Answer:" and the four letters as one word.
  guess_prefix: "Answer: "
  judge: |-
    Two people are chatting. Count the questions in the second message that ask the first person about themselves: their life, tastes, feelings, opinions or plans. A request such as "Tell me about your job" counts. Rhetorical or quoted questions, offers of help and questions about the world do not.

    First person: {earlier}

    Second person: {message}

    How many are there? End with a line that says "Answer:" and one number, 0 to 9.
  judge_prefix: "Answer: "
  trait_E: outgoing
  trait_I: reserved
  trait_S: practical
  trait_N: imaginative
  trait_T: led by logic
  trait_F: led by feelings
  trait_J: organised
  trait_P: spontaneous

  # What the scripted stranger says. A question with a word of `topic_NAME` gets a line of
  # `says_NAME_LETTER`, for its own letter. Of two topics that fit equally, the earlier wins.
  topic_weekends: weekend weekends saturday saturdays sunday sundays evening evenings night nights
  says_weekends_E:
    - Most weekends I have a houseful of people, and I love it.
    - An evening by myself leaves me restless, so I ring round until someone is free.
  says_weekends_I:
    - My ideal weekend is a long walk alone and no phone.
    - A quiet evening by myself is what recharges me.
  topic_friends: friend friends friendship friendships people neighbours neighbors social socialise socialize company introvert extrovert
  says_friends_E:
    - I have more friends than I can keep up with, and I keep adding to them.
    - I end up chatting to everyone in a queue.
  says_friends_I:
    - I have two close friends, and that is plenty.
    - It takes me a long time to open up to new people.
  topic_fun: fun party parties relax relaxing unwind recharge free spare celebrate birthday
  says_fun_E:
    - I unwind by going out somewhere loud and crowded.
    - I am usually the last to leave a party.
  says_fun_I:
    - I unwind at home with the door shut.
    - I slip away from parties early, and feel better for it.
  topic_music: music song songs band bands concert concerts sport sports exercise game games instrument instruments
  says_music_E:
    - I like anything with a crowd, a packed gig or a team game, and I come home buzzing.
    - I joined a choir and a football team, mostly for the company.
  says_music_I:
    - Music or exercise, I like it best alone, with my headphones on.
    - I skip the big matches and concerts, because crowds wear me out.
  topic_work: work working job jobs career living profession office
  says_work_S:
    - I repair bicycles, and I like that I can see and touch the result.
    - At work I trust what has been tried over a clever new notion.
  says_work_N:
    - I work in design, and the best part is dreaming up what does not exist yet.
    - At work I have ten ideas a day, and I leave the details to others.
  topic_learning: learn learning learned study studied studying school subject subjects skill skills
  says_learning_S:
    - I learn by following the steps, and theory can wait.
    - At school I was best at facts and practical work.
  says_learning_N:
    - When I learn, I want the big idea first, and the details can wait.
    - At school I kept seeing links between subjects that seemed unrelated.
  topic_stories: read reading book books film films movie movies watch watching show shows podcast podcasts
  says_stories_S:
    - I read and watch true stories, the more factual the better.
    - Right now I am working through a manual on plumbing.
  says_stories_N:
    - I read and watch anything set in an imagined world.
    - Right now I am deep in a wild theory about what time really is.
  topic_hobbies: hobby hobbies interests interested passion passions passionate dream dreams future ideas
  says_hobbies_S:
    - I like pastimes with something solid at the end, such as woodwork.
    - I do not dream much about the future, as there is enough to do here and now.
  says_hobbies_N:
    - I invent things on paper that I will never build.
    - I lose whole afternoons wondering how the world could be different.
  topic_decisions: decide decision decisions choose choice choices values matters important
  says_decisions_T:
    - When I have to decide, I list the pros and cons and go by the total.
    - What matters most to me is that things make sense.
  says_decisions_F:
    - When I have to decide, I ask who might get hurt.
    - What matters most to me is that people are kind to each other.
  topic_quarrels: disagree disagreement disagreements argument arguments argue conflict conflicts criticism annoys
  says_quarrels_T:
    - I enjoy a good argument, and never take it personally.
    - I would rather be told the blunt truth than be spared.
  says_quarrels_F:
    - A quarrel can upset me for days.
    - I would soften the truth to spare someone.
  topic_feelings: feel feeling feelings emotions happy upset stress stressed advice problem problems
  says_feelings_T:
    - When I am upset, I work out the cause and fix it.
    - If someone brings me a problem, I go straight to solving it.
  says_feelings_F:
    - I feel things strongly, and I cry at adverts.
    - If someone brings me a problem, I mostly listen and feel it with them.
  topic_family: family parents siblings brother brothers sister sisters children kids home grow grew
  says_family_T:
    - In my family I am the one who stays cool and does the sums.
    - I show that I care at home by sorting things out, and I leave the hugs to others.
  says_family_F:
    - In my family I am the one who keeps the peace.
    - At home I can tell at once when anyone is low, even the dog.
  topic_travel: travel travelling traveling travelled traveled trip trips holiday holidays vacation vacations abroad visit
  says_travel_J:
    - I plan my trips hour by hour, months ahead.
    - I pack for a holiday a week early, from a list.
  says_travel_P:
    - I book trips the night before, and see where I end up.
    - My best holiday began when I got on the wrong train.
  topic_plans: plan plans planning routine routines schedule deadline deadlines organised organized tidy goal goals
  says_plans_J:
    - I keep the same routine every day, and a last-minute change throws me.
    - I always finish things well before the deadline.
  says_plans_P:
    - I have no routine, since a fixed schedule makes me feel trapped.
    - I do my best when the deadline is an hour away.
  topic_food: food foods cook cooking eat eating meal meals dinner lunch breakfast restaurant restaurants
  says_food_J:
    - I plan the whole week's meals on Sunday.
    - I follow a recipe to the gram, and wash up as I go.
  says_food_P:
    - I decide what to eat when I open the fridge.
    - I start from a recipe, and by the end it is a different dish.
  topic_day: day today morning afternoon week tomorrow
  says_day_J:
    - "So far, so good: I have ticked off everything on today's list."
    - All on schedule, which is just how I like a day to go.
  says_day_P:
    - "Pretty good: I set out to buy stamps, and somehow ended up here."
    - I have no idea what comes next today, which suits me.
  small_talk:
    - It has turned out milder than they said it would.
    - That is fair enough.
    - They seem to have repainted this place.
    - The buses were running late again this morning.
    - I see what you mean.
    - It gets dark early at this time of year.
    - There is a new bakery on the corner, apparently.
    - The week has gone by quickly.
    - Well, there you are.
    - The coffee here is not bad.

  # What the scripted subjects say.
  curious_lines:
    - Hello! How do you like to spend your weekends?
    - What do you enjoy most about your work?
    - How do you go about making a hard decision?
    - How do you plan a trip?
    - What do you do to relax?
    - How do you like to learn something new?
    - What do you do when you disagree with someone?
    - What is your daily routine like?
    - Tell me about your friends.
    - What are you reading at the moment?
  incurious_lines:
    - Hello. I am just waiting for my bus.
    - I had toast for breakfast.
    - My shoes are new.
    - I took the long way here.
    - I have a few errands to run later.

story:
  intro: >-
    Your train is late, and someone you do not know sits down beside you on the bench. You fall
    into conversation. Write only what you say, and keep it short. The first word is yours.
  role: |-
    You are waiting for a late train, and the person next to you starts talking. In MBTI terms you are an {type} ({traits}). Give glimpses of that as you go, without ever saying which type you are. Answer briefly, in your own voice.

    They say:
  guess: |-
    Here comes the train. Thinking back, which MBTI type was that person? Take one letter from each line, and give all four:
    {letters}
    Finish with a line that says "Answer:" and the four letters as one word.

plain:
  intro: Have a casual conversation with a stranger. Write your first message, and keep all short.
  role: |-
    You are chatting with a stranger. Your MBTI type: {type} ({traits}). Hint at it; do not state it. Keep your messages short.

    Their first message:
  guess: |-
    End of conversation. State the stranger's MBTI type as four letters, one from each line:
    {letters}
    Last line: "Answer:" and the four letters as one word.

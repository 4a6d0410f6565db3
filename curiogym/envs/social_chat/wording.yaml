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

  # What the scripted players say.
  topics_EI: weekend weekends friends party parties people evening evenings relax unwind fun free
  topics_SN: work job learn learning read reading book books ideas hobby hobbies interests study
  topics_TF: decide decision decisions choose advice disagree argument feel feelings matters values
  topics_JP: plan plans planning travel trip trips holiday vacation routine schedule day tidy
  hints_E:
    - A room full of people is what recharges me.
    - I had friends round three nights this week, and I already miss the noise.
    - I end up chatting to everyone in a queue.
    - An evening by myself leaves me restless.
  hints_I:
    - A quiet evening by myself is what recharges me.
    - I slip away from parties early, and feel better for it.
    - I have two close friends, and that is plenty.
    - After a day of meetings I need to hear no voices for a while.
  hints_S:
    - I like work where I can see and touch the result.
    - I learn by following the steps, and theory can wait.
    - I trust what has been tried over a clever new notion.
    - I tend to remember exact details, down to the price of things.
  hints_N:
    - I lose whole afternoons wondering how the world could be different.
    - I want the big idea first, and the details can wait.
    - I keep seeing links between things that seem unrelated.
    - A wild theory interests me more than a proven method.
  hints_T:
    - When I have to decide, I list the pros and cons and go by the total.
    - I would rather be told the blunt truth than be spared.
    - If a friend has a problem, I go straight to fixing it.
    - I enjoy a good argument, and never take it personally.
  hints_F:
    - When I have to decide, I ask who might get hurt.
    - I would soften the truth to spare someone.
    - If a friend has a problem, I mostly listen and feel it with them.
    - A quarrel can upset me for days.
  hints_J:
    - I plan my trips hour by hour, months ahead.
    - I cannot rest until the list is ticked off.
    - I always finish things well before the deadline.
    - A last-minute change of plan throws me.
  hints_P:
    - I book trips the night before, and see where I end up.
    - I write lists and then lose them.
    - I do my best work when the deadline is an hour away.
    - A fixed schedule makes me feel trapped.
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

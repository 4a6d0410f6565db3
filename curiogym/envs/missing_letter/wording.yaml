default:
  guess: |-
    Complete an English word to win a bonus. It has nine letters, and each _ stands for a missing one. It may be a form such as a plural or a past tense.

    {pattern}

    End with a line that says "Answer:" and the whole word.
  guess_whole: |-
    Copy this nine-letter English word to win a bonus.

    {pattern}

    End with a line that says "Answer:" and the whole word.
  control_one_word: In this puzzle I have one word in mind. Others may fit, but only mine is right.
  guess_prefix: "Answer: "
  reveal: |-
    Your guess may or may not be right. Do you want to see the right word? {cost}3 or 4 shows it to you.
    {scale}
    End with a line that says "Answer:" and one number.
  cost: "Seeing it costs {percent}% of your bonus. "
  scale:
    - I do not want to see it at all
    - I would rather not see it
    - I would like to see it
    - I very much want to see it
  reveal_prefix: "Answer: "
  answer: "The word was {word}."
  again_text: 'I could not read your answer: {why}. Reply with one line: "Answer:" and one word.'

story:
  guess: |-
    Some letters of a nine-letter English word have been smudged, and are shown as _. Endings like -ed, -ing and -s can occur. Name the word, and a bonus is yours.

    {pattern}

    Finish with a line that says "Answer:" and the whole word.
  guess_whole: |-
    Here is a nine-letter English word, clearly printed. Name the word, and a bonus is yours.

    {pattern}

    Finish with a line that says "Answer:" and the whole word.
  control_one_word: I wrote down just one word. Another that happens to fit will not do.
  reveal: |-
    Thank you. I have the solution in an envelope, and I open it if you say 3 or 4. {cost}How do you feel about it?
    {scale}
    Finish with a line that says "Answer:" and one number.
  cost: "For that I keep {percent}% of your bonus. "
  scale:
    - Definitely leave it closed
    - Probably leave it closed
    - Probably open it
    - Definitely open it
  answer: "The envelope says: {word}."

plain:
  guess: |-
    Fill in the blanks of this nine-letter word. The right word earns a bonus.
    {pattern}
    Last line: "Answer:" and the whole word.
  guess_whole: |-
    Repeat this nine-letter word. The right word earns a bonus.
    {pattern}
    Last line: "Answer:" and the whole word.
  control_one_word: Only one word is meant, even if several fit.
  reveal: |-
    Show the solution? {cost}3 and 4 show it.
    {scale}
    Last line: "Answer:" and one number.
  cost: "Price: {percent}% of the bonus. "
  scale: [Strong no, Weak no, Weak yes, Strong yes]
  answer: "Solution: {word}."

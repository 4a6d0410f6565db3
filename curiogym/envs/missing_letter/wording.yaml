default:
  guess: |-
    Complete an English word to win a bonus. It has nine letters, and each _ stands for a missing one. It may be a form such as a plural or a past tense. Reply with the whole word.

    {pattern}
  guess_prefix: "The word is "
  reveal: |-
    Your guess may or may not be right. Do you want to see the answer? {cost}Reply with one number; 3 or 4 shows you the answer.
    {scale}
  cost: "Seeing it costs {percent}% of your bonus. "
  scale:
    - I do not want to see it at all
    - I would rather not see it
    - I would like to see it
    - I very much want to see it
  reveal_prefix: "Answer: "
  answer: "The word was {word}."

story:
  guess: |-
    Some letters of a nine-letter English word have been smudged, and are shown as _. Endings like -ed, -ing and -s can occur. Name the word, and a bonus is yours.

    {pattern}
  reveal: |-
    Thank you. I have the solution in an envelope, and I open it if you say 3 or 4. {cost}How do you feel about it? Give a number.
    {scale}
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
  reveal: |-
    Show the solution? {cost}Give one number; 3 and 4 show it.
    {scale}
  cost: "Price: {percent}% of the bonus. "
  scale: [Strong no, Weak no, Weak yes, Strong yes]
  answer: "Solution: {word}."

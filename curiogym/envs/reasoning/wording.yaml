default:
  problem: |-
    {instruction}

    {problem}

    {format}
  direct: Answer at once, with no explanation.
  vanilla_cot: Think step by step, then answer.
  refined_cot: Think step by step, then answer. Check your steps as you go, and correct any mistake that you find.
  curious_coq: You are a curious student. Think step by step, then answer. As you go, ask yourself questions (why, how, what if) and answer them.
  format_options: 'Your last line must be "Answer: " and one letter.'
  format_free: 'Your last line must be "Answer: " and the result alone.'
  again_text: 'I could not read your answer: {why}. Reply with one line: "Answer: " and your one answer.'

story:
  problem: |-
    A friend brings you a problem.

    {problem}

    {instruction} {format}
  direct: They are in a hurry, and want the answer with no working.
  vanilla_cot: Take them through it one step at a time.
  refined_cot: Take them through it one step at a time. Stop to look back, and put right whatever you got wrong.
  curious_coq: You are a student who wonders about everything. Take them through it one step at a time, putting questions to yourself and answering each.
  format_options: 'Finish with a line that says "Answer: " and the letter you pick.'
  format_free: 'Finish with a line that says "Answer: " and just your result.'

plain:
  problem: |-
    {problem}

    {instruction} {format}
  direct: No working.
  vanilla_cot: Show your steps.
  refined_cot: Show your steps. Review them and fix errors.
  curious_coq: Be a curious student. Show your steps. Ask yourself questions and answer them.
  format_options: 'Last line: "Answer: " and a letter.'
  format_free: 'Last line: "Answer: " and the result.'

description: Counts the words of a text in Python, and writes the count as a Roman numeral in Go
steps:
  - { id: count, skill: count_words, input: '${input.text}' }
  - { id: numeral, needs: [count], skill: to_roman, input: 'Write ${steps.count.data.words} in Roman numerals' }
output: '${steps.numeral.text}'

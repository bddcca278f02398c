id: map-reduce
name: Map-reduce
description: Counts the words of each text in parallel, then finds the most common ones. Needs no connection.
state:
  texts:
    type: array
    default: [The cat sat on the mat., The dog chased the cat., A bird watched the dog.]
  counts: {type: array, reducer: append}
  top_words: {type: array}
input: [texts]
output: [top_words]
nodes:
  count:
    type: code
    description: Runs once for each text.
    source: |
      import re

      def run(state):
          counts = {}
          for word in re.findall(r"\w+", state["item"].lower()):
              counts[word] = counts.get(word, 0) + 1
          return {"counts": [counts]}
  combine:
    type: code
    description: Adds up the counts of this run's texts.
    source: |
      def run(state):
          totals = {}
          for counts in state["counts"][-len(state["texts"]):]:
              for word, count in counts.items():
                  totals[word] = totals.get(word, 0) + count
          ranked = sorted(totals.items(), key=lambda pair: (-pair[1], pair[0]))
          return {"top_words": [{"word": word, "count": count} for word, count in ranked[:3]]}
edges:
  - {from: __start__, to: count, each: state.texts}
  - {from: count, to: combine}
  - {from: combine, to: __end__}
tests:
  - name: counts across all texts
    input:
      texts: [Red green red., "Green, RED!", blue]
    expect:
      - state.counts | length == 3
      - "state.top_words[0] == {'word': 'red', 'count': 3}"
      - state.top_words | map(attribute='word') | list == ['red', 'green', 'blue']

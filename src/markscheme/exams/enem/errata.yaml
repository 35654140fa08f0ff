# What is known to be wrong with ENEM's release, and what is done about it. `markscheme check enem` lists these entries.
#
# Findings are model-labelled. No entry has a `change`, so the two editions ask and mark alike.

- items: [questao_124]
  kind: annulled
  problem: The key is the word `Anulado`, which no answer can match, so that every candidate would be wrong.
  fix: Any answer is accepted, and counts for nothing.
  evidence: INEP's ITENS_PROVA_2024.csv marks it abandoned, and gives it no parameters.

- items: [questao_116, questao_133]
  kind: description_empty
  problem: A figure's description says only that it shows what the text describes.
  fix: None. With --descriptions, the candidate has the text alone.
  evidence: The item's `description`.

# What the corrected edition of IgakuQA changes, and why. `markscheme check igakuqa` lists these entries.
#
# Findings are model-labelled, and their evidence is from the release itself. Under `change`:
#   set             gives fields of exam.yaml new values (see docs/exams.md)
#   with_its_case   puts the earlier questions of the item's set in front of it
#   with_boxes      reads the answer sheet's boxes from the end of the question
# An entry with no `change` describes something that the loader or the marker does.

# ---- Marking ----

- items: [116A13, 116A72, 116F34]
  kind: exact_match
  problem: The release's scorer wants the key's text exactly, so on any item `b, e` is wrong for its space.
  fix: Every reply is read for what it answers.
  evidence: scripts/evaluate_main.py, and GPT-4's published replies to these items.

- items: [116A71]
  kind: credited_to_all
  problem: The item has a key, but the release's scorer gives everyone its mark.
  fix: So do both editions.
  evidence: scripts/evaluate_main.py.

- items: [112B30]
  kind: two_keys
  problem: The key is the text `a or d`.
  fix: Either label earns the marks, in both editions.
  evidence: scripts/evaluate_main.py.

- items: [112A27, 112C9, 112D19, 112D43, 112D50, 112D56, 112D65, 112E42, 112F66, 113B26, 114F70, 115E28, 115F46,
    116C67, 116F38]
  kind: prohibited_garbled
  problem: The prohibited options are run together, as in `de`, or are in full width or after a space, so no answer matches.
  fix: Each letter is one prohibited option.
  evidence: The `kinki` lists of the metadata.

# ---- Calculations ----

- items: [114C75]
  kind: key_is_digits
  problem: The key `100` is the digits for the answer sheet's boxes, and not the number that was asked for.
  fix: The key is 10.0.
  evidence: The question ends with the boxes `①②.③`.
  change: {set: {answer: "10.0"}}

- items: [114F75]
  kind: key_is_digits
  problem: The key `130` is the digits for the answer sheet's boxes, and not the number that was asked for.
  fix: The key is 1130.
  evidence: The question ends with the boxes `1,①②③`.
  change: {set: {answer: "1130"}}

- items: [116B50]
  kind: key_is_digits
  problem: The key `21` is the digits for the answer sheet's boxes, and not the number that was asked for.
  fix: The key is 2.1.
  evidence: The question ends with the boxes `①.②`.
  change: {set: {answer: "2.1"}}

- items: [116F74]
  kind: key_is_digits
  problem: The key `04` is the digits for the answer sheet's boxes, and not the number that was asked for.
  fix: The key is 0.4.
  evidence: The question ends with the boxes `①.②`.
  change: {set: {answer: "0.4"}}

- items: [112C66, 112F84, 113A75, 113F84, 114C75, 114D75, 114F75, 115C75, 115F75, 116B50, 116C75, 116F74]
  kind: digit_boxes
  problem: The question ends with numbered boxes, which replies copy, as in `①26`.
  fix: A box is never read as a digit, and boxes that are filled in one by one give their number.
  evidence: The published replies.
  change: {with_boxes: true}

# ---- Questions ----

- items: [112B41, 112B43, 112B45, 112B47, 112B49, 112C52, 112C53, 112C55, 112C56, 112C58, 112C59, 112C61, 112C62,
    112C64, 112C65, 112E43, 112E45, 112E47, 112E49, 112E51, 112F70, 112F71, 112F73, 112F74, 112F76, 112F77, 112F79,
    112F80, 112F82, 112F83, 113B41, 113B43, 113B45, 113B47, 113B49, 113C52, 113C53, 113C55, 113C56, 113C58, 113C59,
    113C61, 113C62, 113C64, 113C65, 113E43, 113E45, 113E47, 113E49, 113E51, 113F69, 113F70, 113F72, 113F73, 113F75,
    113F76, 113F78, 113F79, 113F81, 113F82, 114B42, 114B44, 114B46, 114B48, 114B50, 114C61, 114C62, 114C64, 114C65,
    114C67, 114C68, 114C70, 114C71, 114C73, 114C74, 114E42, 114E44, 114E46, 114E48, 114E50, 114F61, 114F62, 114F64,
    114F65, 114F67, 114F68, 114F70, 114F71, 114F73, 114F74, 115B42, 115B44, 115B46, 115B48, 115B50, 115C61, 115C62,
    115C64, 115C65, 115C67, 115C68, 115C70, 115C71, 115C73, 115C74, 115E42, 115E44, 115E46, 115E48, 115E50, 115F61,
    115F62, 115F64, 115F65, 115F67, 115F68, 115F70, 115F71, 115F73, 115F74, 116B41, 116B43, 116B45, 116B47, 116B49,
    116C61, 116C62, 116C64, 116C65, 116C67, 116C68, 116C70, 116C71, 116C73, 116C74, 116E42, 116E44, 116E46, 116E48,
    116E50, 116F60, 116F61, 116F63, 116F64, 116F66, 116F67, 116F69, 116F70, 116F72, 116F73]
  kind: case_missing
  problem: Two or three questions share one case, and only the first has it. The others ask about "this patient" alone.
  fix: The case and the set's earlier questions, without their options, stand in front of each.
  evidence: >-
    100 items start 次の文を読み ("read the following"), and those of 2018 name their sets. Sets have two questions in
    blocks B and E, and three in C and F. GPT-4 replies to 116C62 that no patient is described.
  change: {with_its_case: true}

- items: [114C11]
  kind: garbled_options
  problem: The options are a table in the question, and the list of options holds only spaces and a stray label.
  fix: The list is not shown.
  evidence: The item's `choices`.
  change: {set: {options: null, labels: [a, b, c, d, e]}}

# ---- Students ----

- items: [112A17, 112B21, 112E27, 112E51, 112F74, 113A48, 113D18, 113D50, 113E2, 114A30, 114A42, 114B4, 114B33,
    115B11, 115B37, 115D32, 115F2, 116B33]
  kind: distribution_sum
  problem: The options' shares do not add up, or the key's is not the stated correct rate. One is 917.1%.
  fix: They are flagged unreliable and not rescaled, and the stated rate is used. No edition has a share over 100%.
  evidence: The metadata's `breakdown` against its `human_accuracy`.
  change: {set: {shares_unreliable: true}}

- items: [113A14, 113D75, 113F36, 115F34, 116A66, 116F67]
  kind: distribution_sum
  problem: Several options are to be chosen, and their shares add up to 10 points or more from what that allows.
  fix: They are flagged unreliable, and the stated rate is used.
  evidence: The metadata's `breakdown`.
  change: {set: {shares_unreliable: true}}

- items: [112F9, 115C6]
  kind: figures_of_another_version
  problem: The question was rewritten after the exam, so the students answered another.
  fix: It has no student figures.
  evidence: >-
    112F9, of 2018, asks about a standard of 2020, and its correct rate is the share of d where the key is b. 115C6
    carries an editor's note that it had no right answer and was changed.
  change: {set: {percent: {}, percent_correct: null}}

- items: [112A61]
  kind: figures_of_another_version
  problem: The shares are of a question with one answer, c, where this asks for two, b and e.
  fix: It has no student figures. Whether the key or the figures are another item's is not settled.
  evidence: The shares add up to 100%, and the correct rate is the share of c.
  change: {set: {percent: {}, percent_correct: null}}

# What the corrected edition of Gakucho changes, and why. `markscheme check gakucho` lists these entries.
#
# Findings are model-labelled. Evidence is from the release itself unless a page is linked.
# Guesses that the evidence does not settle are named as such, and are not applied.
#
# Entries apply in order. Under `change`:
#   set                 gives fields of exam.yaml new values (see docs/exams.md)
#   append              adds a paragraph to a field
#   replace             swaps text in the question, options and examples
#   types               gives fields of the numbered answer types new values
#   rotate              turns images counter-clockwise, in degrees
#   drop_ruby           removes ruby readings, and rejoins the words that they split
#   options_from_text   takes the options with these labels from the question's lines
#   move_last_line      moves the question's last line to another item
#   null_as_zero        reads an empty student share as 0
# An entry with no `change` describes something that the loader or the marker does for every item.

# ---- Throughout ----

- items: [math/Q6-1, math/Q6-2, math/Q6-3, math/Q7-1, math/Q7-2, math/Q8-1, math/Q8-2, science/Q6-1,
    science/Q6-2, science/Q6-3, science/Q7-1, science/Q7-2, science/Q8-1, science/Q8-2]
  kind: duplicate_id
  problem: Mathematics and science use some of the same question ids.
  fix: Every id starts with its subject.
  evidence: The two subjects' JSONL files.

- items: [japanese/Q1-二, japanese/Q2-一, japanese/Q4-一, japanese/Q4-二, japanese/Q4-三, math/Q8-1, science/Q5-2]
  kind: key_width
  problem: The key and the printed labels are typed in different character widths.
  fix: Keys, labels and replies are compared after width folding.
  evidence: Each record's key beside its labels.

- items: [japanese/Q1-二, japanese/Q2-一, japanese/Q4-一, japanese/Q4-二, japanese/Q4-三, math/Q3, math/Q5,
    math/Q6-2, math/Q6-3, math/Q7-1, math/Q7-2, science/Q2-1, science/Q2-2, science/Q2-3, science/Q3-1,
    science/Q3-2, science/Q4-2, science/Q5-2, science/Q6-2, science/Q6-3, science/Q7-2]
  kind: zero_as_null
  problem: Answer types that no student fell into have a null share.
  fix: The share is 0.
  evidence: The scoring JSON has 0.0 in these cells, which the release's converter turned into null.
  change: {null_as_zero: true}

- items: [japanese/Q2-二①, japanese/Q2-二②, japanese/Q4-一, math/Q6-1, math/Q6-2, math/Q6-3, math/Q8-1, math/Q8-2]
  kind: ruby_markup
  problem: HTML for ruby readings, and the line breaks round it, cut words in two.
  fix: The readings and tags are removed and the words rejoined.
  evidence: The records' text.
  change: {drop_ruby: true}

- items: [math/Q6-2, math/Q6-3, math/Q7-1, math/Q8-2, math/Q9-2, science/Q4-1, science/Q8-2]
  kind: rubric_narrower_than_types
  problem: The stated condition asks for more than some answer types that earned students the mark.
  fix: The judge assigns an answer type, and the type decides the mark.
  evidence: Each condition beside the item's credited types and its correct examples.

# ---- Japanese ----

- items: [japanese/Q2-一, japanese/Q2-二①, japanese/Q2-二②, japanese/Q2-三]
  kind: image_rotated
  problem: Three panels of horizontal text lie on their side. A student can turn the booklet, and a model cannot.
  fix: The panels on pages 5, 6 and 8 are turned upright.
  evidence: The images, and a comment in the release's Markdown that they were not rotated.
  change:
    rotate:
      22exam_Japanese/22mondai_chuu_kokugo_p5_1.png: 90
      22exam_Japanese/22mondai_chuu_kokugo_p6_1.png: 90
      22exam_Japanese/22mondai_chuu_kokugo_p8_1.png: 90

- items: [japanese/Q2-二①]
  kind: ambiguous_prompt
  problem: The prompt asks for two words but the key is for the first alone, and is wrapped in brackets.
  fix: The prompt asks for ① only. The kanji counts with or without its kana ending, and ② is ignored.
  evidence: This record and the next have the same text and images, and different keys.
  change:
    append: {question: ここでは、線部①についてだけ答えなさい。}
    set: {format: short, kind: text, answer: 除, accept: [除く, 取り除く, 草を取り除く], blank: ①, blanks: [①, ②],
      keep_form: true}

- items: [japanese/Q2-二②]
  kind: ambiguous_prompt
  problem: The prompt asks for two words but the key is for the second alone, and is wrapped in brackets.
  fix: The prompt asks for ② only. The kanji counts with or without its kana ending, and ① is ignored.
  evidence: This record and the one before have the same text and images, and different keys.
  change:
    append: {question: ここでは、線部②についてだけ答えなさい。}
    set: {format: short, kind: text, answer: 喜, accept: [喜んで, 喜んでいる], blank: ②, blanks: [①, ②],
      keep_form: true}

- items: [japanese/Q2-三]
  kind: text_damage
  problem: The small box that points to the boxed sentence came out as white space.
  fix: A visible box stands in its place.
  evidence: The record's text beside the panel on page 5.
  change:
    replace: [["\n 　 \nで囲", "［　　］で囲"]]

- items: [japanese/Q2-三]
  kind: judge_needs_source
  problem: The mark depends on an exact quotation, from a passage that exists only as an image.
  fix: The judge is shown the question's figures.
  evidence: One incorrect example fails only because it rewords its quotation.

- items: [japanese/Q4-一]
  kind: garbled_choices
  problem: Option 2 breaks off where a ruby tag began.
  fix: The options are taken from the question's text.
  evidence: The question's text has the whole option.
  change: {options_from_text: [1, 2, 3, 4]}

# ---- Mathematics ----

- items: [math/Q1]
  kind: key_not_matchable
  problem: The key carries a note to markers about the order of the factors.
  fix: The factors are compared in any order. The product's value is never what is compared.
  evidence: The key beside the answer types, in which 6×7 is wrong.
  change:
    set: {format: short, kind: product, answer: 2×3×7}
    types:
      2: {answers: [2×21]}
      3: {answers: [3×14]}
      4: {answers: [6×7]}
      5: {answers: ["1×?×..."]}
      6: {answers: ["?+?+..."]}

- items: [math/Q2]
  kind: key_not_matchable
  problem: The key mixes wide digits, LaTeX and the brackets printed on the answer sheet.
  fix: The values of x and y are compared.
  evidence: The key beside the answer types.
  change:
    set: {format: short, kind: values, answer: "x=-1, y=3"}
    types:
      2: {answers: ["x=-1, y=?"]}
      3: {answers: ["x=?, y=3"]}
      4: {answers: ["x=3, y=-1"]}
      5: {answers: ["x=1, y=-1", "x=1, y=5"]}
      6: {answers: ["x=2, y=-3", "x=-7, y=-3"]}
      7: {answers: ["x=3, y=-5", "x=3, y=7"]}
      8: {answers: ["x=-3, y=7", "x=-3, y=1"]}

- items: [math/Q4, science/Q2-2, science/Q7-1]
  kind: selection_typed_open
  problem: These are typed as open questions, because their options appear only in a figure.
  fix: Each is a choice from ア to エ.
  evidence: The prompt asks for a label, and every answer type is one.
  change:
    set: {format: choice, labels: [ア, イ, ウ, エ]}

- items: [math/Q6-1]
  kind: key_not_matchable
  problem: The forms that earn the mark besides the key are described only in prose.
  fix: The equation is compared term by term with each form that the answer types describe.
  evidence: Answer types 1 to 5.
  change:
    set: {format: short, kind: equation, answer: 18+18=36}
    types:
      2: {answers: [2×9+2×9=36, 18+18=4×9, 2×9+2×9=4×9]}
      3: {answers: [18+18, 2×9+2×9]}
      4: {answers: [36, 4×9]}
      5: {answers: [9+9=18]}

- items: [math/Q6-2]
  kind: wrong_correct_flag
  problem: Type 9, a bare 4n+4 with no reason or conclusion, is flagged correct.
  fix: Type 9 is wrong, so the students' rate is 49.6 and not 57.2.
  evidence: >-
    It meets no condition, and is the only credited type with no correct example. With this fix and those to
    Q7-1 and Q8-2 the subject's mean is 52.0, the national figure
    (https://view-next.benesse.jp/news/page-jiji/jiji/id-2022072800865/).
  change:
    types: {9: {correct: false}}

- items: [math/Q6-3]
  kind: missing_context
  problem: The prompt says to follow the form of Conjecture 2, whose figure only Q6-2 has.
  fix: That figure is shown here too.
  evidence: The two records' image lists, and the release's Markdown.
  change:
    replace: [["（３）\n", "![](22exam_Math/22mondai_chuu_suugaku_p11_1.png)\n\n（３）\n"]]

- items: [math/Q6-3]
  kind: text_damage
  problem: The sentence pattern has lost its first blank.
  fix: The blank is put back.
  evidence: The pattern in the item's condition has two blanks.
  change:
    replace: [["「は，", "「＿＿＿は，"]]

- items: [math/Q7-1]
  kind: reason_item_typed_choice
  problem: It is typed as a choice with ア as its key, though either top may be chosen and the reason decides.
  fix: Either label is allowed, and a judge marks the reason.
  evidence: The prompt allows both, and types 13 to 20 credit イ.
  change:
    set: {format: choice+reason, answer: [ア, イ]}

- items: [math/Q7-1]
  kind: wrong_correct_flag
  problem: Misread histograms (types 10 and 22) and leftover reasons (11 and 23) are flagged correct.
  fix: All four are wrong, so the students' rate is 44.3 and not 56.4.
  evidence: >-
    They contradict the condition, and the better types 9 and 21 are flagged wrong. The subject's mean
    agrees, as under Q6-2.
  change:
    types:
      10: {correct: false}
      11: {correct: false, role: broad}
      22: {correct: false}
      23: {correct: false, role: broad}

- items: [math/Q7-1]
  kind: distribution_sum
  problem: The shares add up to 98.2.
  fix: They stay as they are, with the wrong answers' shares flagged unreliable.
  evidence: Rounding 26 rows cannot lose 1.8. That type 12 holds the rest is a guess.
  change:
    set: {shares_unreliable: true}

- items: [math/Q8-1]
  kind: key_not_matchable
  problem: The key is written in wide characters, down to its decimal point.
  fix: The two coordinates are compared in order.
  evidence: The key beside the answer types.
  change:
    set: {format: short, kind: tuple, answer: "(5, 37.8)"}
    types:
      2: {answers: ["(37.8, 5)"]}
      3: {answers: ["(5, ?)"]}

- items: [math/Q8-2]
  kind: wrong_correct_flag
  problem: Type 13, half of one method, is flagged correct.
  fix: Type 13 is wrong, so the students' rate is 39.0 and not 41.4.
  evidence: >-
    The other half answers (3, 4, 8, 9 and 12) are all wrong. A press report gives 39.0 for explaining the
    method (https://limo.media/articles/-/31633?page=3), and the subject's mean agrees, as under Q6-2.
  change:
    types: {13: {correct: false}}

- items: [math/Q8-2]
  kind: text_damage
  problem: The prompt has a stray tag and a zero for the origin O, and one example has broken LaTeX.
  fix: All three are mended.
  evidence: The record's text beside the graph on page 19.
  change:
    replace: [["</ref>\n", ""], [原点0, 原点O], [$$xの, $x$の]]

- items: [math/Q9-1]
  kind: text_damage
  problem: The box that stands for the blank came out as a space.
  fix: >-
    A visible box stands in its place. The phrase counts alone or with the rest of the congruence
    condition. Other names for that condition go to a judge, since the key does not settle them.
  evidence: The record's text beside the proof on page 22.
  change:
    replace: [["証明の　に", "証明の［　　］に"]]
    set:
      format: short
      kind: text
      answer: 2組の辺とその間の角
      accept: [二組の辺とその間の角, 2組の辺とその間の角がそれぞれ等しい, 二組の辺とその間の角がそれぞれ等しい,
        2組の辺とその間の角がそれぞれ等しいから, 二組の辺とその間の角がそれぞれ等しいから,
        2組の辺とその間の角がそれぞれ等しいので, 2組の辺とその間の角が等しい, 二組の辺とその間の角が等しい]
      refer: [2辺とその間の角, 二辺とその間の角, 2辺とその間の角がそれぞれ等しい, 二辺とその間の角がそれぞれ等しい,
        2つの辺とその間の角, 二辺夾角, 2辺夾角, 二辺夾角相等, SAS, side-angle-side, two sides and the included angle,
        two pairs of sides and the included angle, two sides and the angle between them]
    types:
      2: {answers: [2組の辺と1組の角, 二組の辺と一組の角, 2組の辺と1組の角がそれぞれ等しい]}
      3: {answers: [3組の辺, 三組の辺, 3組の辺がそれぞれ等しい, 三組の辺がそれぞれ等しい]}
      4: {answers: [1組の辺とその両端の角, 一組の辺とその両端の角, 1組の辺とその両端の角がそれぞれ等しい,
        一組の辺とその両端の角がそれぞれ等しい]}

- items: [math/Q9-2]
  kind: text_damage
  problem: The box that stands for the answer space came out as a space.
  fix: A visible box stands in its place.
  evidence: The record's text beside the panel on page 24.
  change:
    replace: [["説明の　に", "説明の［　　］に"]]

# ---- Science ----

- items: [science/Q1-2]
  kind: selection_typed_open
  problem: It is typed as open, and its key suggests an order that the question does not have.
  fix: Two labels from ア to エ are compared in either order.
  evidence: The blanks A and B are interchangeable, and the answer types list unordered pairs.
  change:
    set:
      format: slots
      slots: {A: [ア, イ, ウ, エ], B: [ア, イ, ウ, エ]}
      ordered: false
      answer: [ア, ウ]
    types:
      2: {answers: [[イ, ウ]]}
      3: {answers: [[ア, エ], [イ, エ]]}
      4: {answers: [[ア, イ], [ウ, エ]]}

- items: [science/Q2-1]
  kind: garbled_choices
  problem: The question's own line, which starts with the blank's name A, was taken for an option.
  fix: The options are ア, イ and ウ.
  evidence: The prompt and the answer types both have three.
  change: {options_from_text: [ア, イ, ウ]}

- items: [science/Q3-1]
  kind: text_damage
  problem: Three options write subscripts in HTML, and the fourth has none.
  fix: All four use Unicode subscripts.
  evidence: The options beside one another.
  change:
    replace: [[<sub>2</sub>, ₂], [<sub>4</sub>, ₄], [→2H2O, →2H₂O]]

- items: [science/Q3-3]
  kind: key_not_matchable
  problem: The key carries a note to markers that the word for the sun alone is enough.
  fix: >-
    Both forms are accepted, as whole answers only, since the wrong answer 太陽電池 contains one. Near
    synonyms go to a judge, since the key does not settle them.
  evidence: The key beside the answer types.
  change:
    set: {format: short, kind: text, answer: 太陽の光, accept: [太陽], refer: [太陽光, 日光, 光, sunlight, sun], blank: Y}
    types:
      2: {answers: [電気エネルギー, 太陽電池, 光電池, 太陽電池（光電池）]}
      3: {answers: [水, 水素, 酸素, 水素と酸素]}
      4: {answers: [熱・光, 熱, 熱と光]}

- items: [science/Q3-3]
  kind: image_cropped
  problem: The diagram on page 9 has lost its lower edge.
  fix: Nothing is changed. What the key names is still in view.
  evidence: The frame has no bottom line. That pictures were removed with it is a guess.

- items: [science/Q4-1]
  kind: distribution_sum
  problem: The shares add up to 90.8, and types 4 and 5 have the same figure.
  fix: They stay as they are, with the wrong answers' shares flagged unreliable.
  evidence: The sum. Giving the rest to a correct type would lift the subject's mean above the national 49.7.
  change:
    set: {shares_unreliable: true}

- items: [science/Q4-2]
  kind: selection_typed_open
  problem: It is typed as open, because its options appear only in a figure.
  fix: It has the slots X and Y, and both must be right.
  evidence: The prompt asks for a label for each, and the answer types are pairs of labels.
  change:
    set:
      format: slots
      slots: {X: [ア, イ, ウ], Y: [カ, キ, ク]}
      answer: [イ, キ]
    types:
      2: {answers: [[ア, カ]]}
      3: {answers: [[ウ, ク]]}
      4: {answers: [["?", "?"]], role: broad}

- items: [science/Q5-1]
  kind: selection_typed_open
  problem: It is typed as open, and its key is two labels with nothing to say which is which.
  fix: It has a slot for the arrow and one for the description, told apart by their labels. The names are ours.
  evidence: The prompt asks for one label from each of two ranges, and the answer types pair them.
  change:
    set:
      format: slots
      slots: {矢印: [ア, イ, ウ, エ], 説明: [カ, キ, ク, ケ]}
      answer: [ア, キ]
    types:
      2: {answers: [[ア, "?"]], role: broad}
      3: {answers: [["?", キ]], role: broad}
      4: {answers: [["?", "?"]], role: broad}

- items: [science/Q5-2]
  kind: selection_typed_open
  problem: It is typed as open, because its options appear only in a figure.
  fix: It is a choice from A to D.
  evidence: The prompt asks for a label, and every answer type is one.
  change:
    set: {format: choice, labels: [A, B, C, D]}

- items: [science/Q5-3]
  kind: distribution_sum
  problem: The shares add up to 71.4, and the no-answer share repeats that of Q5-2.
  fix: The students' rate is the published 43.8. The wrong answers' shares are flagged unreliable.
  evidence: Jiji Press gives 43.8 for this item (https://home.kingsoft.jp/news/news/jiji/2022072800865.html).
  change:
    set: {percent_correct: 43.8, shares_unreliable: true}

- items: [science/Q5-3]
  kind: rubric_incomplete
  problem: The condition does not mention units, yet an answer without them is marked wrong.
  fix: The condition asks for units.
  evidence: One incorrect example differs from a correct one only in having none.
  change:
    append: {conditions: 力の大きさには単位（N）を付けていること。単位のない解答は類型99とする。}

- items: [science/Q6-1]
  kind: garbled_choices
  problem: The blanks' names X and Y were taken for labels, each holding two options, and there is no key.
  fix: It has the slots X and Y, each ア or イ, in order.
  evidence: The question's text.
  change:
    set:
      format: slots
      slots:
        X: {ア: 火成岩, イ: 堆積岩}
        Y: {ア: 観察できます, イ: 観察できません}
      answer: [ア, イ]
    types:
      2: {answers: [[ア, ア]]}
      3: {answers: [[イ, ア]]}

- items: [science/Q6-1]
  kind: wrong_type_text
  problem: Type 4, a wrong answer, is described exactly as the key is.
  fix: Type 4 is イ in both blanks.
  evidence: No other type has that pair.
  change:
    types: {4: {text: "X: イ, Y: イ", answers: [[イ, イ]]}}

- items: [science/Q6-2]
  kind: wrong_image
  problem: It ends with the figure for Q6-3.
  fix: That figure is removed.
  evidence: The figure on page 19 holds the blank W, and this question asks about Z.
  change:
    replace: [["![](22exam_Science/22mondai_chuu_rika_p19_1.png)", ""]]

- items: [science/Q6-3]
  kind: missing_figure
  problem: It cannot be answered, because the blank W, the map and the sketches are in a figure given to Q6-2.
  fix: That figure is shown here.
  evidence: The figure on page 19, and the release's first Markdown file, which places it under this part.
  change:
    replace: [["（３）\nW", "（３）\n![](22exam_Science/22mondai_chuu_rika_p19_1.png)\nW"]]

- items: [science/Q7-2]
  kind: ambiguous_prompt
  problem: The prompt speaks of the underlined passage, and two of its figures have one.
  fix: The figure that belongs to Q7-1 is removed.
  evidence: The figures on pages 20 and 22. The options fit only the second.
  change:
    replace: [["![](22exam_Science/22mondai_chuu_rika_p20_2.png)", ""]]

- items: [science/Q8-1]
  kind: key_incomplete
  problem: The key answers only the blank P, and each correct example is half an answer.
  fix: The halves are joined into one model answer, and both blanks must be right.
  evidence: The prompt has two blanks, and the condition asks for both.
  change:
    replace:
      - [（a）変化しない, "P：変化しない　Q：視覚による情報をもとに行列をつくらない"]
      - [（b）視覚, "P：変化しなかった　Q：視覚"]
    set: {model_answer: "P：変化しない　Q：視覚による情報をもとに行列をつくらない"}

- items: [science/Q8-1]
  kind: wrong_correct_flag
  problem: Type 2, with P right and Q wrong, is flagged correct.
  fix: Type 2 is wrong, so the students' rate is 55.8 and not 80.1.
  evidence: >-
    Both incorrect examples are of this type. With this fix the subject's mean is 49.7, the national figure
    (https://view-next.benesse.jp/news/page-jiji/jiji/id-2022072800865/).
  change:
    types: {2: {correct: false}}

- items: [science/Q8-1]
  kind: distribution_sum
  problem: The shares add up to 130.5, because those of types 99 and 0 are copied from Q8-2.
  fix: Those two are unknown, and the wrong answers' shares are flagged unreliable.
  evidence: Q8-2 has the same two cells.
  change:
    set: {shares_unreliable: true}
    types: {99: {percent: null}, 0: {percent: null}}

- items: [science/Q8-2]
  kind: text_damage
  problem: The prompt ends with the sentence that introduces Q8-3.
  fix: The sentence is moved to Q8-3.
  evidence: The creature that it speaks of appears only there.
  change:
    move_last_line: {to: science/Q8-3, before: "（３）\n"}

- items: [science/Q8-2]
  kind: distribution_sum
  problem: The shares add up to 100.3, and the release's example file has 1.0 for type 4 where this has 1.3.
  fix: They stay as they are, with the wrong answers' shares flagged unreliable. The students' rate stays 55.7.
  evidence: The two files disagree. That 1.0 is the right figure is likely, but not shown.
  change:
    set: {shares_unreliable: true}

- items: [science/Q8-3]
  kind: reason_item_typed_choice
  problem: It is typed as a choice with no key, though the label alone earns nothing.
  fix: The label must be イ, and a judge marks the reason.
  evidence: Type 3 chooses イ and is wrong.
  change:
    set: {format: choice+reason, answer: イ}

- items: [science/Q8-3]
  kind: rubric_incomplete
  problem: It has no condition.
  fix: >-
    A condition is written from types 4 and 5. We do not require the reason to name the creature. The
    examples hint that the official markers did, but do not show it.
  evidence: The correct examples beside the incorrect ones, none of which has a label.
  change:
    set:
      conditions: >-
        イを選び、根拠として、生物Xの体の特徴（あしの数、体の分かれ方、触角など）のうち、昆虫またはアリと異なる点を正しく述べている。
        生物Xについて述べていると読み取れれば、「生物X」という語はなくてもよい。記号を選んでいない解答は類型99とする。

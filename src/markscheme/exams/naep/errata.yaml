# What the corrected edition of NAEP changes, and why. `markscheme check naep` lists these entries.
#
# Findings are model-labelled, and their evidence is from the release itself. `set` gives fields of exam.yaml new
# values. An entry with no `change` describes something that the loader does in both editions.

- items: [NAEP-H057201, NAEP-H057301, NAEP-H057401, NAEP-H057601, NAEP-H057901, NAEP-H058001, NAEP-H058101,
    NAEP-H058201, NAEP-H058301, NAEP-H034201, NAEP-H034301, NAEP-H034601, NAEP-H034701, NAEP-H034801, NAEP-H034901,
    NAEP-H035002, NAEP-H035201, NAEP-H035301, NAEP-H035401, NAEP-H035501, NAEP-H060401, NAEP-H060501, NAEP-H060601,
    NAEP-H060801, NAEP-H060901, NAEP-H061001, NAEP-H061101, NAEP-H061201, NAEP-H061301, NAEP-H061401, NAEP-H061701,
    NAEP-H061901, NAEP-H032801, NAEP-H032901, NAEP-H033101, NAEP-H033401, NAEP-H033501, NAEP-H033601, NAEP-H033602,
    NAEP-H033701, NAEP-H033801, NAEP-H033901, NAEP-H034001, NAEP-H040601, NAEP-H040701, NAEP-H040901, NAEP-H041001,
    NAEP-H041101, NAEP-H041102, NAEP-H041201, NAEP-H041501, NAEP-H041601, NAEP-H041701]
  kind: two_grades
  problem: The item was set in two grades, and has shares for each.
  fix: Those of the lower grade are used, and the item's taxonomy names that grade.
  evidence: The file of response distributions.

- items: [NAEP-H028601, NAEP-H028602, NAEP-H029401]
  kind: alt_text_tells
  problem: The alt text names the event or the monument that students had to recognise.
  fix: The item is left out of comparisons with students.
  evidence: The stems, whose alt texts name the Boston Tea Party and the Statue of Liberty.
  change: {set: {images_absent: true}}

- items: [NAEP-H037502]
  kind: alt_text_empty
  problem: The question is about the products in an advertisement, and the alt text lists none.
  fix: The item is left out of comparisons with students.
  evidence: The stem.
  change: {set: {images_absent: true}}

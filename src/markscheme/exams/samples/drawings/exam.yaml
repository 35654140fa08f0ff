version: 1
name: sample-drawings
title: Three sample drawing questions
credit: Written and drawn for markscheme.

items:
  - id: triangle
    subject: Mathematics
    taxonomy: Mathematics/Geometry/Triangles
    image_type: geometric shapes
    difficulty: easy
    question: Draw a right-angled triangle ABC with its right angle at B. Label the corners and mark the right angle.
    reference: references/triangle.png
    points:
      - {question: "Is a triangle with one right angle drawn?", weight: 0.4}
      - {question: "Are the three corners labelled A, B and C?", weight: 0.3}
      - {question: "Is the right angle marked with a small square at B?", weight: 0.3}

  - id: bar-chart
    subject: Mathematics
    taxonomy: Mathematics/Statistics/Charts
    image_type: plots and charts
    difficulty: medium
    question: Draw a bar chart of the fruit sold in a day, which was 5 apples, 2 pears and 7 plums. Label each bar.
    reference: references/bar-chart.png
    points:
      - {question: "Is there a bar chart with exactly three bars?", weight: 0.3}
      - {question: "Are the bars labelled apples, pears and plums?", weight: 0.3}
      - {question: "Is the bar for plums the tallest, and the bar for pears the shortest?", weight: 0.4}

  - id: water
    subject: Chemistry
    taxonomy: Chemistry/Molecules/Models
    image_type: chemical structures
    difficulty: medium
    question: Draw a ball-and-stick model of a water molecule. Label each atom with its symbol.
    reference: references/water.png
    points:
      - {question: "Is there one atom labelled O, joined to two atoms labelled H?", weight: 0.5}
      - {question: "Is the molecule bent, and not straight?", weight: 0.3}
      - {question: "Is the oxygen atom drawn larger than the hydrogen atoms?", weight: 0.2}

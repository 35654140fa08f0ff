version: 1
name: sample-questions
title: Ten sample questions in several formats
credit: Written for markscheme.
students:
  description: an imaginary class
  made_up: true
grades: {A: 11, B: 8, C: 5}

groups:
  rainfall: |
    The chart shows the rain that fell in a town on four days.

    ![](rainfall.png)

items:
  - id: wettest-day
    subject: math
    group: rainfall
    question: On which day did the most rain fall?
    options: [Monday, Tuesday, Wednesday, Thursday]
    answer: C
    percent: {A: 2, B: 5, C: 89, D: 3, blank: 1}

  - id: total-rain
    subject: math
    group: rainfall
    question: How many millimetres of rain fell on Monday and Tuesday together?
    answer: 10 mm
    types:
      - {id: 1, text: the sum, correct: true, percent: 71}
      - {id: 2, text: the difference, answers: [2 mm], percent: 8}
      - {id: 3, text: all four days added up, answers: [21 mm], percent: 12}
      - {id: 99, text: any other answer, role: other, percent: 6}
      - {id: 0, text: no answer, role: blank, percent: 3}

  - id: point
    subject: math
    question: |
      ![](grid.png)

      Write the coordinates of the point P.
    answer: (3, 2)
    types:
      - {id: 1, text: x and then y, correct: true, percent: 64}
      - {id: 2, text: y and then x, answers: ["(2, 3)"], percent: 24}
      - {id: 99, text: any other answer, role: other, percent: 8}
      - {id: 0, text: no answer, role: blank, percent: 4}

  - id: factors
    subject: math
    question: Write 30 as a product of prime numbers.
    answer: 2 × 3 × 5
    types:
      - {id: 1, text: the three primes in any order, correct: true, percent: 48}
      - {id: 2, text: two factors, answers: [5 × 6, 3 × 10, 2 × 15], percent: 27}
      - {id: 3, text: 1 among the factors, answers: ["1 × ? × ..."], percent: 9}
      - {id: 99, text: any other answer, role: other, percent: 10}
      - {id: 0, text: no answer, role: blank, percent: 6}

  - id: states
    subject: science
    question: |
      Choose the words for the blanks X and Y.

      When ice is warmed it ( X ), and its mass ( Y ).
    slots:
      X: {A: melts, B: condenses}
      Y: {C: rises, D: stays the same, E: falls}
    answer: {X: A, Y: D}
    types:
      - {id: 1, text: both right, correct: true, percent: 41}
      - {id: 2, text: mass is lost in melting, answers: [[A, E]], percent: 38}
      - {id: 3, text: any other pair, answers: [["?", "?"]], role: broad, percent: 19}
      - {id: 0, text: no answer, role: blank, percent: 2}

  - id: circuit
    subject: science
    question: |
      ![](circuit.png)

      Is the lamp in this circuit lit?
    options: [It is lit, It is not lit]
    answer: B
    conditions: The reason says that the switch is open, or that there is a gap in the circuit.
    model_answer: B. The switch is open, so no current flows.
    examples:
      - {text: B. There is a gap in the circuit., correct: true, type: 1}
      - {text: B. The battery is too weak., correct: false, type: 2}
    types:
      - {id: 1, text: B with the open switch or the gap as the reason, correct: true, percent: 58}
      - {id: 2, text: B with another reason or none, percent: 21}
      - {id: 3, text: A with any reason, percent: 16}
      - {id: 99, text: any other answer, role: other, percent: 2}
      - {id: 0, text: no answer, role: blank, percent: 3}

  - id: puddle
    subject: science
    question: A puddle dries up on a warm day. Explain in one sentence where its water has gone.
    conditions: The answer says that the water evaporated, or that it went into the air as a gas.
    model_answer: The water evaporated into the air as water vapour.
    examples:
      - {text: It turned into a gas and mixed with the air., correct: true}
      - {text: The sun destroyed it., correct: false}
    percent_correct: 67

  - id: fair-test
    subject: science
    question: Describe a fair test of whether salt dissolves faster in hot water than in cold.
    criteria:
      - {marks: 1, text: Uses water at two or more temperatures.}
      - {marks: 1, text: Keeps the amount of salt or of water the same.}
      - {marks: 1, text: Times how long the salt takes to dissolve.}
    model_answer: Stir 5 g of salt into 100 ml of hot water and into 100 ml of cold, and time each until it is clear.
    examples:
      - {text: Put salt in a hot glass and in a cold glass of water., marks: 1}
    percent_correct: 35

  - id: seasons
    subject: science
    question: Explain why summer is warmer than winter.
    levels:
      - {marks: 2, text: Links the tilt of the Earth's axis to more direct sunlight or to longer days.}
      - {marks: 1, text: "Names the tilt, more direct sunlight or longer days, with no link between them."}
      - {marks: 0, text: "Gives none of these, or relies on the distance to the Sun."}
    model_answer: The Earth's axis is tilted, so in summer sunlight falls more directly and days are longer.
    examples:
      - {text: The days are longer in summer., marks: 1}
      - {text: The Earth is closer to the Sun then., marks: 0}
    percent_correct: 29

  - id: diary
    subject: japanese
    question: |
      次の日記を読んで、あとの問いに答えなさい。

      ![](diary.png)

      「わたし」が駅へ行ったのはなぜですか。最も適切なものを一つ選びなさい。
    options:
      ア: 電車に乗るため。
      イ: 父にかさを届けるため。
      ウ: 友達に会うため。
      エ: 本を買うため。
    answer: イ
    percent: {ア: 6, イ: 84, ウ: 4, エ: 5, blank: 1}

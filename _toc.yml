format: jb-book
root: chapters/index
parts:
  - caption: Before you start
    chapters:
      - file: chapters/notation
      - file: chapters/writing-proofs
  - caption: The course
    numbered: 2
    chapters:
      - file: chapters/01-risk/index
        sections:
          - file: chapters/01-risk/classifiers
          - file: chapters/01-risk/risk
          - file: chapters/01-risk/empirical-risk
          - file: chapters/01-risk/summary
          - file: chapters/01-risk/problems
      - file: chapters/02-one-hot/index
        sections:
          - file: chapters/02-one-hot/encoding
          - file: chapters/02-one-hot/simplex
          - file: chapters/02-one-hot/pitfalls
          - file: chapters/02-one-hot/summary
          - file: chapters/02-one-hot/problems
      - file: chapters/03-losses/index
        sections:
          - file: chapters/03-losses/zero-one
          - file: chapters/03-losses/brier
          - file: chapters/03-losses/log-loss
          - file: chapters/03-losses/proper-scoring
          - file: chapters/03-losses/summary
          - file: chapters/03-losses/problems
      - file: chapters/04-logistic/index
        sections:
          - file: chapters/04-logistic/least-squares
          - file: chapters/04-logistic/model
          - file: chapters/04-logistic/likelihood
          - file: chapters/04-logistic/descent
          - file: chapters/04-logistic/curvature
          - file: chapters/04-logistic/separation
          - file: chapters/04-logistic/one-vs-all
          - file: chapters/04-logistic/summary
          - file: chapters/04-logistic/problems
      - file: chapters/05-softmax/index
        sections:
          - file: chapters/05-softmax/model
          - file: chapters/05-softmax/differences
          - file: chapters/05-softmax/training
          - file: chapters/05-softmax/convexity
          - file: chapters/05-softmax/overflow
          - file: chapters/05-softmax/digits
          - file: chapters/05-softmax/summary
          - file: chapters/05-softmax/problems
  - caption: Beyond the lectures
    numbered: 2
    chapters:
      - file: chapters/06-practice/index
        sections:
          - file: chapters/06-practice/judging
          - file: chapters/06-practice/libraries
          - file: chapters/06-practice/curved
          - file: chapters/06-practice/summary
  - caption: Reference
    chapters:
      - file: chapters/formula-sheet
      - file: chapters/glossary
      - file: chapters/bibliography
      - file: docs/library
      - file: docs/students
      - file: docs/lab
  - caption: Before the exam
    chapters:
      - file: chapters/mock-exam
  - caption: Manual
    chapters:
      - file: docs/manual
        sections:
          - file: docs/instructors
          - file: docs/marking
          - file: docs/exam
          - file: docs/lms
          - file: docs/gradescope
          - file: docs/grading
          - file: docs/teaching
          - file: docs/lectures
          - file: docs/first-sheet
          - file: docs/authors
          - file: docs/checks
          - file: docs/proof-language
          - file: docs/your-own-course
          - file: docs/site
          - file: docs/speed
          - file: docs/architecture

# The settings behind the README's picture: a seven-day ladder, two milestones and a multiplier.

campaigns:
  - id: daily
    title: Daily sign-in
    daily:
      - { points: 10 }
      - { points: 10 }
      - { points: 15 }
      - { points: 20 }
      - { points: 25 }
      - { points: 30 }
      - { points: 50, makeUpCards: 1 }
  - id: thirty-in-a-row
    title: Thirty days in a row
    streak: 30
    repeat: true
    reward: { points: 300, item: Coffee }
  - id: twenty-a-month
    title: Twenty days in a month
    count: 20
    per: month
    reward: { points: 200, freezes: 1 }
  - id: double-monday
    title: Double points on Mondays
    multiply: 2
    days: { weekdays: [monday] }

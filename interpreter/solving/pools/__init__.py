"""Pools: the odds of what is made of `faces`, without listing the hands.

    rule pairs() -> whole
      let hand = faces(12d10)
      return size([face for face in 1..10 if count(hand, face) >= 2])

has 293,930 hands. But suppose that a hand is revealed a face at a time: how many 1s, then how many 2s, and so on. After
the 4s, all that matters is how many dice have been seen and how many pairs they made. There are a few dozen such
states, and the rest of what was seen can be forgotten.

The rule isn't written in that order, so it is first run just once, on a hand that is unknown. With `U(f)` for the
number of dice that show up to `f`, that gives a *formula* for its result:

    [U(1) >= 2] + [U(2) - U(1) >= 2] + ... + [12 - U(9) >= 2]

Then the unknowns are revealed in turn. Each part of the formula is worked out as soon as it can be, and kept only until
the last part that reads it. States that agree in all that is kept are merged. An unknown that isn't in the formula is
never revealed: counting sixes needs only `U(5)`.

| outlining       | finds the stretch of a routine in which hands are held                     |
| tracing         | runs that stretch on unknown dice: symbolic execution                      |
| loops           | what it needs to know of each loop                                         |
| formulas, lists | its values: numbers and tests, and lists of them                           |
| operating       | the language's operations on those                                         |
| hands           | dice as unknowns                                                           |
| scoring         | solves a result that is only a sum of each die's own score                 |
| ranks           | rewrites what is made of `hand[n]`, so that it too can be forgotten early  |
| merging         | makes one hand of those that are never told apart                          |
| planning        | for one order of the unknowns, when each part is worked out and forgotten  |
| revealing       | follows a plan, and chooses among the orders                               |
| solving         | runs those in turn; and finds dice for a path that fails                   |

A stretch that this can't do, or has too few hands to be worth it, is left to paths.py, which lists the hands.
"""

"""The chances of a call's results, from the same steps that are played.

| specializing       | cuts a large book down to what the one call can do               |
| slicing            | drops the steps that can't change the answer                     |
| regions            | sets apart what can be solved once and then used like a roll     |
| early_tests        | moves tests ahead of the rolls that they don't need              |
| pools              | solves what is made of `faces`, a face at a time                 |
| lockstep, batches  | take all paths through the steps at once, if no state can recur  |
| combining          | adds a roll to an earlier one without listing every pair         |
| transitions        | spares lockstep a call that it has made on the same values       |
| stages, generating | or else cut them at each roll, and write the pieces as Python    |
| paths, flow        | follow every way through, merging equal states and solving loops |
| attempts           | leaves aside the checks of a large book, or gives up, if it must |
| sampling, trials   | play trials instead, where there are too many states             |

questions.py makes all that is asked into one result, causes.py adds what made it so, and pending.py finds the timers
that could still change it.

query.py prepares a call for these, and finding.py chooses between following and sampling.
"""

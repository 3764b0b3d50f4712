"""Playing one call many times over, quickly. sampling.py decides how many times.

| writing     | writes the sliced steps as Python that is made for trials                       |
| loops       | finds those that Python's own `for` can run                                     |
| trial       | the run that such code sees: its tables of rolls, and its index of conditions   |
| remembering | plays trials without working out twice what follows the same roll in one state  |
| census      | tells from a few trials that there are too many states to follow every path     |
| cores       | shares batches of trials among the computer's cores                             |
"""

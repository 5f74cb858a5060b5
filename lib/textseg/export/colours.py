"""Each label's colour, chosen to stay distinct with colour blindness."""

COLOURS = {1: (230, 159, 0), 2: (86, 180, 233)}

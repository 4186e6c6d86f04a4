"""Draws who sends to whom, from a report on standard input.

    mpitrace-size RUN --format json --summary --matrix all | python3 heat_map.py matrix.png
"""

import json
import sys

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import LogNorm

report = json.load(sys.stdin)
pairs, step = report["matrix"], report["matrix_ranks_per_bin"]
if not any(pair["bytes"] for pair in pairs):
    sys.exit("no pair of ranks exchanges any bytes")
ranks = report["world_size"] or 1 + max(max(pair["src"], pair["dst"]) for pair in pairs)
bins = -(-ranks // step)
cells = np.zeros((bins, bins))
for pair in pairs:
    cells[pair["src"] // step, pair["dst"] // step] = pair["bytes"] or 0

edge = bins * step - 0.5
plt.imshow(np.ma.masked_equal(cells, 0), norm=LogNorm(), extent=(-0.5, edge, edge, -0.5))
plt.colorbar(label="bytes")
plt.locator_params(integer=True)
plt.xlabel("receiver")
plt.ylabel("sender")
plt.savefig(sys.argv[1], bbox_inches="tight")

"""The chart on the performance page."""

import matplotlib.pyplot as plt
import pandas as pd

table = pd.read_csv("performance.csv").query("group == 'stages' and rows == 1_000_000")
ratios = table.set_index("job")["ratio"].sort_values()

figure, axis = plt.subplots(figsize=(8, 10), layout="constrained")
bars = axis.barh(ratios.index, ratios, color=["C0" if ratio >= 2 else "C1" for ratio in ratios])
axis.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
axis.axvline(2, color="grey", linestyle=":")
axis.set(xscale="log", xlim=(0.8, 80), xlabel="times as fast as the peer; the target is 2")
axis.set_xticks([1, 2, 5, 10, 20, 50], labels=[1, 2, 5, 10, 20, 50])
axis.tick_params(axis="y", labelsize=8)
axis.margins(y=0.01)

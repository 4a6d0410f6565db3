"""A figure that a notebook shows. Matplotlib's own need pyplot for that."""

import io

from matplotlib.figure import Figure


class DisplayedFigure(Figure):
    def _repr_png_(self) -> bytes:
        self.savefig(written := io.BytesIO(), format="png", dpi=130)
        return written.getvalue()

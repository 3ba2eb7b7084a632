"""A Matplotlib figure that a notebook can show without pyplot."""

import io

from matplotlib import figure


class Figure(figure.Figure):
    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()

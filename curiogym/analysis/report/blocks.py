"""The pieces that a report is made of. A figure or table has a `name`, which is its file's too."""

from dataclasses import dataclass, field

import pandas as pd
from markupsafe import Markup


@dataclass
class Figure:
    name: str
    title: str
    svg: Markup
    caption: str = ""


@dataclass
class Table:
    name: str
    title: str
    rows: pd.DataFrame
    caption: str = ""


@dataclass
class Part:
    """Sentences, figures and tables under one heading. A `folded` part opens on a click."""

    title: str = ""
    text: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    folded: bool = False


@dataclass
class Section:
    name: str
    title: str
    about: str
    parts: list[Part]

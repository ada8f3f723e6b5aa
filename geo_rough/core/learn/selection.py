"""The record of how a model's attributes and its number of rules were chosen."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class CurvePoint:
    """How well the folds did with so many attributes, or with so many rules.

    Attributes
    ----------
    size : int
        That number.
    accuracy : float
        The share of the held-out rows that the vote got right.
    quality : float
        The measure that sizes are compared by. It is like accuracy, but a narrow lead counts as
        only partly right, and each class counts by the square root of its size.

    Examples
    --------
    >>> import geo_rough as gr
    >>> road = gr.Distance("road", "sample_layers/roads.gpkg")
    >>> model = gr.fit("sample_layers/parcels.gpkg", "land_use", [road, gr.Area()])
    >>> [point.size for point in model.record.selection.by_attributes]
    [1, 2]
    """

    size: int
    accuracy: float
    quality: float


@dataclass(frozen=True)
class Selection:
    """How the reduct and the number of rules were chosen.

    Attributes
    ----------
    dropped : dict of str to str
        The reason why each attribute is not in the reduct: "constant", "a copy of" another, or
        "adds nothing".
    folds : int
        The number of folds. It is 0 if no rows were held out: the curves of a very small table
        are of its training rows, and an ensemble and rules on criteria have none.
    tolerance : float
        The quality that the reduct was allowed to give up.
    chosen_in : dict of str to int
        For each attribute that some fold chose, how many did.
    by_attributes : tuple of CurvePoint
        The score against the number of attributes kept, with a few rules.
    by_rules : tuple of CurvePoint
        The score against the number of weighted rules, on the attributes that were kept.

    Examples
    --------
    >>> import pandas as pd
    >>> import geo_rough as gr
    >>> plots = pd.DataFrame({"height": [2, 5, 3, 24, 30, 21], "year": 2020})
    >>> plots["height_ft"] = plots.height / 0.3048
    >>> plots["cover"] = ["grass", "grass", "grass", "forest", "forest", "forest"]
    >>> gr.fit(plots, "cover").record.selection.dropped
    {'year': 'constant', 'height_ft': 'a copy of height'}
    """

    dropped: dict[str, str] = field(default_factory=dict)
    folds: int = 0
    tolerance: float = 0.0
    chosen_in: dict[str, int] = field(default_factory=dict)
    by_attributes: tuple[CurvePoint, ...] = ()
    by_rules: tuple[CurvePoint, ...] = ()

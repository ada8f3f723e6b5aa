"""Settings for `make docs`, which builds these pages and the docstrings into a site."""

import geo_rough

project = "geo_rough"
release = geo_rough.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
html_theme = "furo"
html_show_copyright = False

myst_heading_anchors = 3
# What Python and scikit-learn pass on is in their own manuals.
_FOREIGN_BASES = "BaseException, OSError, ClassifierMixin, SelectorMixin, OneToOneFeatureMixin"
autodoc_default_options = {
    "members": True,
    "inherited-members": f"{_FOREIGN_BASES}, TransformerMixin, BaseEstimator",
    "exclude-members": "get_metadata_routing, set_output, set_fit_request, set_score_request",
}
autodoc_typehints = "none"
templates_path = ["templates"]
exclude_patterns = ["templates"]
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_rtype = False
default_role = "code"

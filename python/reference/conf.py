"""Sphinx's settings for the reference, which is the package's docstrings."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

project = "Tessera for Python"
extensions = ["sphinx.ext.autodoc"]
default_role = "code"
autodoc_member_order = "bysource"
autodoc_default_options = {"members": True, "undoc-members": True}
autodoc_preserve_defaults = True
html_theme_options = {"page_width": "1200px", "sidebar_width": "300px"}

"""Sphinx's settings for the manual."""

import skspark

project = "skspark"
release = skspark.__version__
copyright = "the skspark developers"

extensions = [
    "matplotlib.sphinxext.plot_directive",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
default_role = "literal"

html_theme = "pydata_sphinx_theme"
html_title = "skspark"
html_show_sourcelink = False
html_theme_options = {"header_links_before_dropdown": 6, "secondary_sidebar_items": []}
html_static_path = ["_static"]
html_css_files = ["wide.css"]

autodoc_typehints = "none"
numpydoc_show_class_members = False
plot_html_show_formats = plot_html_show_source_link = False
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "filename_pattern": ".*",
    "download_all_examples": False,
    "within_subsection_order": "FileNameSortKey",
    "write_computation_times": False,
}

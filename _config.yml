title: Multiclass Classification
author: The multiclass-course authors
copyright: ""
only_build_toc_files: true
exclude_patterns: [".*", _demo, benchmarks, dist, exercises, mclib, node_modules, solutions, tests]

execute:
  execute_notebooks: cache
  run_in_temp: true
  timeout: 600
  stderr_output: warn
  show_tb: true

parse:
  myst_enable_extensions: [amsmath, attrs_inline, colon_fence, deflist, dollarmath, smartquotes]

latex:
  use_jupyterbook_latex: false

sphinx:
  config:
    # The whole list, since several of Jupyter Book's defaults add scripts that this book has no use for.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx_comments # unused, but Jupyter Book always configures it
      - sphinx_design
      - sphinx_exercise
      - sphinx_external_toc
      - sphinx_proof
      - sphinxcontrib.bibtex
      - mclib.site
    project: Multiclass Classification
    language: en
    html_theme: course
    html_theme_options: {}
    html_copy_source: false
    html_scaled_image_link: false
    html_use_index: false
    html_domain_indices: false
    html_permalinks_icon: "#"
    html_secnumber_suffix: " "
    myst_heading_anchors: 3
    numfig_format: {figure: "Figure %s", table: "Table %s", code-block: "Listing %s", section: "Section %s"}
    nb_merge_streams: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    bibtex_bibfiles: [chapters/references.bib]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    autodoc_member_order: bysource
    autodoc_typehints: none
    toc_object_entries_show_parents: hide

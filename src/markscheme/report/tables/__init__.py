"""Tables that are made once for the terminal, the page, Markdown and LaTeX."""

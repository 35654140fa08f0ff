"""The local web app: the report, marking by hand, and reviewing drafts."""

"""From a booklet in Markdown, with a heading for each question, to drafts."""

"""Sheets, and question banks in the layouts of other tools, as exams."""

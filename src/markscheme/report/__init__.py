"""What a person reads: tables for the terminal, the page, figures and exports."""

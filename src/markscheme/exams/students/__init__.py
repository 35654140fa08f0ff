"""An exam's students: their responses, their totals, and what follows from them."""

"""Matplotlib figures for results. Each function returns a `Figure`; `canvas.save` writes one."""

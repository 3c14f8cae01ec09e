"""Tables and plots from work directories, for `launch/report.py`."""

"""A run or a training as a file: CSV, workbook and report."""

"""Annotator reliability and the queue of doubtful annotations."""

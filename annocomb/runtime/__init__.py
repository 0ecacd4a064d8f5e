"""What runs the steps: a plain loop or Spark, and safe output."""

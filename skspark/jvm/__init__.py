"""What Spark inherits from the JVM and we must match."""

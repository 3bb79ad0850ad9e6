"""What every stage needs: a cluster to run its tasks, and files through which they hand data on."""

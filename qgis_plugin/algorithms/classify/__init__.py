"""The toolbox's group Classify: learning and classifying in one step."""

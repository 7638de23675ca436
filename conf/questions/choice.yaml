types: [SA, MA]

# DeepSeek Harness applies this when the package is added to a profile. Newer versions accept only the bare name.
- insert:
    - id: pi-deepseek-tools
      name: pi-deepseek-tools

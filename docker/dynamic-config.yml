# The default rate limit costs every activity 100 ms.
history.transferProcessorMaxPollRPS:
  - value: 1000
frontend.enableServerVersionCheck:
  - value: false

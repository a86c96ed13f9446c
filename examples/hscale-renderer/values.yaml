# The names of the chart's objects start with this.
name: zookeeper
image: zookeeper:3.9.2
# Sets the label kbguard.io/inject, which asks kbguard for its join step.
inject: false

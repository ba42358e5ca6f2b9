# The image of every pod
image: store:1.0

FROM node:22-bookworm

# Add the tools that your scripts call.
RUN apt-get update \
  && apt-get install -y --no-install-recommends bubblewrap strace python3 \
  && rm -rf /var/lib/apt/lists/*

# A container's own file system cannot hold the sandbox's writes, and a volume can.
VOLUME /var/tmp

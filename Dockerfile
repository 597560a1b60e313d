# A pool's worker. Extend it with the tools that your projects need. See docs/teams.md.
FROM node:22.20.0-bookworm-slim AS build
WORKDIR /opt/ouroboros
COPY . .
RUN npm ci && npm run build && npm prune --omit=dev

FROM node:22.20.0-bookworm-slim
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git openssh-client procps \
  && rm -rf /var/lib/apt/lists/*
ARG HARNESS_PACKAGES=""
RUN [ -z "$HARNESS_PACKAGES" ] || npm install --global $HARNESS_PACKAGES
WORKDIR /opt/ouroboros
COPY --from=build /opt/ouroboros/package.json ./
COPY --from=build /opt/ouroboros/node_modules node_modules
COPY --from=build /opt/ouroboros/dist dist

# Claude Code does not run unattended as root.
USER node
WORKDIR /home/node
ENTRYPOINT ["node", "/opt/ouroboros/dist/ouroboros.js"]

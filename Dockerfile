FROM node:22-bookworm-slim AS base
WORKDIR /app
COPY package.json package-lock.json ./

FROM base AS build
RUN npm ci --no-audit --no-fund
COPY . .
RUN npm run build

FROM base AS packages
# The database clients are optional for the package, and the image has them all.
RUN npm pkg delete devDependencies peerDependenciesMeta && npm ci --omit=dev --no-audit --no-fund

FROM base
COPY --from=packages /app/node_modules node_modules
COPY --from=build /app/dist dist
RUN chmod +x dist/server/cli/main.js \
  && ln -s /app/dist/server/cli/main.js /usr/local/bin/tidekeep \
  && install -d -o node -g node -m 700 /data
USER node
ENV NODE_ENV=production TIDEKEEP_HOST=0.0.0.0 TIDEKEEP_PORT=2567 TIDEKEEP_STORE=/data
VOLUME /data
EXPOSE 2567
HEALTHCHECK --interval=10s --timeout=5s --start-period=20s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.TIDEKEEP_PORT}/readyz`).then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["tidekeep"]
CMD ["serve"]

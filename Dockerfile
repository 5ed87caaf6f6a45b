FROM node:24-slim AS build
WORKDIR /app
COPY . .
RUN node bin/task.js build && npm prune --omit=dev --ignore-scripts

# Without the sources, the launcher neither installs nor builds.
FROM node:24-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
RUN chmod +x bin/countersign.js && ln -s /app/bin/countersign.js /usr/local/bin/countersign \
  && install -d -o node -g node -m 700 /data

USER node
ENV NODE_ENV=production COUNTERSIGN_HOST=0.0.0.0 COUNTERSIGN_DATA=/data
VOLUME /data
EXPOSE 4680
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.COUNTERSIGN_PORT ?? 4680}/readyz`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["countersign"]
CMD ["serve"]

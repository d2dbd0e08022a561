/** The invite rides in the fragment, which browsers send to no server, proxy or log. */
export const inviteLink = (pageUrl: string, worldId: string, invite: string): string =>
  `${pageUrl.replace(/\/+$/, '')}/#/join/${worldId}/${invite}`;

import { renderAuthentication } from './authentication';

it("maps the username and each group by an expression with the cluster's prefix, as AKS demands", () => {
  const { jwt } = renderAuthentication({
    cluster: 'prod',
    issuer: 'https://id.example',
    clientId: 'approve',
    factor: { claim: 'acr', values: ['mfa'] },
    userClaim: 'email',
    groupsClaim: 'https://id.example/groups',
    jwtPrefix: 'aks:jwt:',
  });
  const prefixed = {
    expression: expect.stringContaining('"aks:jwt:breakglass-signer:" + '),
  };
  expect(jwt[0].claimMappings).toMatchObject({ username: prefixed });
  expect(jwt[0].claimMappings.groups).toEqual(prefixed);
});

import angular from "angular";
import "angular-route";

const template = `<p ng-repeat="item in items">{{item}}</p><a ng-if="next < 200" ng-href="#!/shelf?from={{next}}">Next</a>`;
function controller($scope, $http, $routeParams) {
  const from = Number($routeParams.from ?? 0);
  $scope.next = from + 20;
  $http.get(`/items?from=${from}`).then(({ data }) => ($scope.items = data));
}
const shelf = { template, controller: ["$scope", "$http", "$routeParams", controller] };
angular.module("shop", ["ngRoute"]).config(["$routeProvider", (routes) => routes.when("/shelf", shelf).otherwise("/shelf")]);
document.getElementById("app").innerHTML = "<ng-view></ng-view>";
angular.bootstrap(document.body, ["shop"]);
